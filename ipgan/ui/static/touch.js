// A browser moves a slider as soon as a finger lands on it, even if the finger then scrolls the
// page. So a slider's changes are held back until the finger has shown what it is doing.

const DECIDED_PX = 8;

export function scrollPastSliders() {
  let touch = null; // {slider, value, x, y, doing}, where `doing` is null, "slide" or "scroll".
  const listen = (type, listener) => addEventListener(type, listener, { capture: true, passive: true });

  function slide() {
    touch.doing = "slide";
    touch.slider.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function scroll() {
    touch.doing = "scroll";
    touch.slider.value = touch.value;
  }

  listen("pointerdown", ({ target: slider, pointerType, clientX: x, clientY: y }) => {
    const onSlider = pointerType === "touch" && slider.type === "range";
    touch = onSlider ? { slider, value: slider.value, x, y, doing: null } : null;
  });
  listen("pointermove", ({ clientX, clientY }) => {
    if (!touch || touch.doing) return;
    const [across, down] = [Math.abs(clientX - touch.x), Math.abs(clientY - touch.y)];
    if (Math.max(across, down) > DECIDED_PX) (across > down ? slide : scroll)();
  });
  listen("pointercancel", () => touch && !touch.doing && scroll());
  listen("pointerup", () => touch && !touch.doing && slide()); // A tap.
  listen("touchend", () => (touch = null));
  for (const type of ["input", "change"]) {
    listen(type, (event) => {
      if (event.target !== touch?.slider || touch.doing === "slide") return;
      event.stopImmediatePropagation();
      if (touch.doing) scroll();
    });
  }
}
