import torch

from ipgan.nets.studio.matte import connected


def test_specks_go_pinholes_close_and_real_gaps_stay():
    matte, face = torch.full((2, 1, 1, 100, 100), -2.0)
    matte[..., 20:80, 20:80] = 2
    matte[..., 5:8, 5:8] = 5
    matte[..., 30:33, 30:33] = matte[..., 60:75, 60:75] = -5
    face[..., 40:50, 40:50] = 1
    expected = torch.zeros(100, 100, dtype=torch.bool)
    expected[20:80, 20:80], expected[60:75, 60:75] = True, False
    assert torch.equal(connected(matte, face)[0, 0] > 0, expected)
