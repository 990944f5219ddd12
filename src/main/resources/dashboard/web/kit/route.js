// The address is the state of a view: #/topics/orders/partitions?sort=records&page=2.

import {withQuery} from './api.js';
import {draw} from './screen.js';

export const here = {segments: [], query: {}, path: ''};

/** A link to another view: `href(['topics', name], {page: 2})`. */
export function href(segments, query) {
  return withQuery(`#/${segments.map(encodeURIComponent).join('/')}`, query);
}

/** A link to this view with some parameters changed. Null removes one, and a change starts again at the first page. */
export function hrefWith(changes) {
  return href(here.segments, {...here.query, page: null, ...changes});
}

export function go(link) {
  location.hash = link;
}

/** Changes parameters with no new entry in the history, as for each letter of a search. */
export function amend(changes) {
  history.replaceState(history.state, '', hrefWith(changes));
  readAddress();
  draw();
}

function readAddress() {
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  here.path = path;
  here.segments = path === '' ? [] : path.split('/').map(decoded);
  here.query = Object.fromEntries(new URLSearchParams(query));
}

function decoded(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment; // A stray % in an address typed by hand.
  }
}

// The browser would restore the scroll position before the view is drawn, so each entry of the history keeps its own.
history.scrollRestoration = 'manual';
let saving;
addEventListener('scroll', () => {
  clearTimeout(saving);
  saving = setTimeout(() => history.replaceState({scrollY}, ''), 150);
});

addEventListener('hashchange', () => {
  const before = {...here};
  clearTimeout(saving);
  readAddress();
  draw();
  if (history.state) scrollTo(0, history.state.scrollY);
  else if (here.path !== before.path || here.query.page !== before.query.page) scrollTo(0, 0);
  if (document.activeElement === document.body) document.querySelector('main')?.focus({preventScroll: true});
});

readAddress();
