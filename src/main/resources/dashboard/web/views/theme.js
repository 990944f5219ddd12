// Light or dark: the system's choice, unless the reader has made another in this browser.

import {icon} from '../kit/icons.js';
import {button} from '../kit/parts.js';
import {redraw} from '../kit/screen.js';

const KEY = 'klamm.theme';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
const root = document.documentElement;

const systemTheme = () => (systemIsDark.matches ? 'dark' : 'light');

export function themeButton() {
  const other = (root.dataset.theme || systemTheme()) === 'dark' ? 'light' : 'dark';
  return button([icon('theme'), other === 'dark' ? 'Dark' : 'Light'], () => choose(other), 'small');
}

function choose(theme) {
  root.dataset.theme = theme === systemTheme() ? '' : theme;
  withStorage(storage => storage.setItem(KEY, root.dataset.theme));
  redraw();
}

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // The browser forbids storage, so the choice lasts until the page is closed.
  }
}

withStorage(storage => (root.dataset.theme = storage.getItem(KEY) ?? ''));
systemIsDark.addEventListener('change', redraw);
