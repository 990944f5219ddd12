// Actions that are needed too seldom for a button each.

import {h} from './dom.js';
import {icon} from './icons.js';

export function menu(label, ...actions) {
  return actions.flat().some(Boolean) && h('details.menu', h('summary.button', label, icon('chevron')), h('div', actions));
}

// This comes before the action that was clicked, so the focus returns from its dialog to the menu's own button.
function dismiss({target, type, key}) {
  const open = document.querySelector('.menu[open]');
  if (!open || (type === 'keydown' ? key !== 'Escape' : target.closest('summary'))) return;
  open.open = false;
  if (open.contains(target)) open.querySelector('summary').focus();
}

addEventListener('click', dismiss, {capture: true});
addEventListener('keydown', dismiss);
