// The whole page is one function of the address and of what has been fetched. Whatever changes either calls `redraw`.

import {patch} from './dom.js';

let root;
let describe;
let scheduled = false;
let held = new Map();
let stillHeld = new Map();

export function mount(element, description) {
  root = element;
  describe = description;
  draw();
}

export function redraw() {
  if (scheduled) return;
  scheduled = true;
  setTimeout(draw);
}

export function draw() {
  scheduled = false;
  const focused = document.activeElement;
  stillHeld = new Map();
  patch(root, [describe()]);
  for (const [key, value] of held) if (!stillHeld.has(key)) value.close?.();
  held = stillHeld;
  // A row that moved in its table has lost the focus.
  if (focused?.isConnected && document.activeElement === document.body) focused.focus({preventScroll: true});
}

/** State that lives for as long as every drawing asks for its key. Then its `close` is called, if it has one. */
export function kept(key, create) {
  if (!stillHeld.has(key)) stillHeld.set(key, held.get(key) ?? create());
  return stillHeld.get(key);
}
