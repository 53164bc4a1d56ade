// One press does one thing. Being busy is not enough for that: an answer can come between the two
// halves of a double click, and put another button under the pointer.

const DOUBLE_TAP = { milliseconds: 350, pixels: 24 };

let lastTap;

/** Not every phone counts taps in `detail`. */
function isDoubleTap(tap) {
  const first = lastTap;
  lastTap = tap;
  return (
    first &&
    tap.timeStamp - first.timeStamp < DOUBLE_TAP.milliseconds &&
    Math.hypot(tap.clientX - first.clientX, tap.clientY - first.clientY) < DOUBLE_TAP.pixels
  );
}

function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

export function ignoreRepeatedPresses() {
  let isTouch = false;
  addEventListener("pointerdown", ({ pointerType }) => (isTouch = pointerType === "touch"), true);
  const onClick = (event) => {
    if (!event.detail || !event.target.closest("button")) return;
    if (event.detail > 1 || (isTouch && isDoubleTap(event))) swallow(event);
  };
  const onKey = (event) => {
    if (event.repeat && event.key === "Enter") swallow(event);
  };
  addEventListener("click", onClick, true);
  addEventListener("keydown", onKey, true);
}
