// Work that can wait, such as thumbnails: one at a time, and only while the picture is at rest.

const REST_MS = 150;
const RETRY_MS = 3000;
const chores = [];
let held = true;
let running = false;
let timer;

/** `next` returns an async function to run, or nothing. Lower ranks go first. */
export function addChore(rank, next) {
  chores.push({ rank, next });
  chores.sort((a, b) => a.rank - b.rank);
  wake();
}

export function hold(value) {
  held = value;
  wake();
}

export function wake(delay = REST_MS) {
  clearTimeout(timer);
  timer = setTimeout(work, delay);
}

async function work() {
  if (held || running) return;
  let task;
  if (!chores.some(({ next }) => (task = next()))) return;
  running = true;
  let delay = 0;
  try {
    await task();
  } catch (problem) {
    if (problem.passing) delay = RETRY_MS;
  }
  running = false;
  wake(delay);
}

/** Runs `task`, and calls `settled` unless it failed in a way that is worth another try. */
export async function attempt(task, settled) {
  try {
    await task();
  } catch (problem) {
    if (problem.passing) throw problem;
    return settled(problem);
  }
  settled(null);
}
