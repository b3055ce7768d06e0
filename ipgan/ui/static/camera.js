// A photo from the webcam. The camera is on only while its dialog is open.

import { actions, toast } from "./dom.js";

/** Returns a function that opens the dialog. */
export function webcam(dialog, taken) {
  const video = dialog.querySelector("video");
  const shutter = dialog.querySelector("[data-do=snap]");
  const stop = () => video.srcObject?.getTracks().forEach((track) => track.stop());
  dialog.addEventListener("close", stop);
  video.addEventListener("playing", () => {
    shutter.disabled = false;
    shutter.focus();
  });
  actions(dialog, {
    close: () => dialog.close(),
    async snap() {
      const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
      canvas.getContext("2d").drawImage(video, 0, 0);
      dialog.close();
      taken(await canvas.convertToBlob({ type: "image/jpeg", quality: 0.95 }));
    },
  });

  return async () => {
    shutter.disabled = true;
    dialog.showModal();
    try {
      const wish = { video: { facingMode: "user", width: { ideal: 1280 } } };
      const stream = await navigator.mediaDevices.getUserMedia(wish);
      stop();
      video.srcObject = stream;
      if (!dialog.open) stop();
    } catch {
      dialog.close();
      toast("The webcam is not available; allow it in the browser, or choose a photo.");
    }
  };
}
