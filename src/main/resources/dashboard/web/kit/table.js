// Tables. The server searches, sorts and pages, so their cost does not grow with the cluster.

import {h} from './dom.js';
import {count} from './format.js';
import {icon} from './icons.js';
import {live} from './live.js';
import {button} from './parts.js';
import {amend, here, hrefWith} from './route.js';
import {empty, loaded, staleNotice} from './states.js';

const TYPING_PAUSE_MS = 150;
const EXCERPT_ROWS = 100;

export const column = (title, cell, sort) => ({title, cell, sort});
export const figure = (title, cell, sort) => ({title, cell, sort, class: 'number'});
/** A column that is left out unless some row passes the test. */
export const ifAny = (test, definition) => ({...definition, needs: test});
export const buttons = cell => ({title: h('span.unseen', 'Actions'), cell, class: 'row-actions'});

/**
 * `key` names a row for as long as it lives. `isStale` marks rows whose figures are old, and `below` may give the
 * contents of an opened row.
 */
export function table({columns, rows, key, sorting, isStale = row => row.stale, below}) {
  const shown = columns.filter(each => each && (!each.needs || rows.some(each.needs)));
  return h('div.scroller', h('table',
    h('thead', h('tr', shown.map(each => heading(each, sorting)))),
    h('tbody', rows.flatMap(row => {
      const opened = below?.(row);
      return [
        h('tr', {key: key(row), class: isStale(row) && 'stale'}, shown.map(each => h('td', {class: each.class}, each.cell(row)))),
        opened && h('tr.opened', {key: `below ${key(row)}`}, h('td', {colspan: shown.length}, opened)),
      ];
    }))));
}

/** The start of a list that came whole, such as a plan. */
export function excerpt({rows, ...rest}) {
  return rows.length > 0 && [
    table({...rest, rows: rows.slice(0, EXCERPT_ROWS)}),
    rows.length > EXCERPT_ROWS && h('p.muted', `And ${count(rows.length - EXCERPT_ROWS)} more.`),
  ];
}

function heading({title, sort, class: kind}, sorting) {
  if (!sort || !sorting) return h('th', {scope: 'col', class: kind}, title);
  const current = sorting.sort === sort && sorting.order;
  // Of figures, one wants to see the largest first.
  const order = current === 'asc' || (!current && kind === 'number') ? 'desc' : 'asc';
  return h('th', {scope: 'col', class: kind, 'aria-sort': current && `${current}ending`},
    h('a', {href: hrefWith({sort, order})}, title));
}

/**
 * A live table of a paged route, with its search, sort and page in the address. `nothing` is its empty state.
 * `brokerOf` may give the broker that reported a row, which is then stale when that broker is.
 */
export function listing({route, query, noun, defaultSort, filters, nothing, footnote, everyMs, brokerOf, ...rest}) {
  const {search, page, sort = defaultSort, order = sort && 'asc'} = here.query;
  const poll = live(route, {...query, search, sort, order, page}, everyMs);
  const isStale = brokerOf && (row => poll.data.staleBrokers.includes(brokerOf(row)));
  return [
    staleNotice(poll.data?.staleBrokers),
    h('section.card',
      h('div.toolbar', searchBox(`Search ${noun}`), filters),
      loaded(poll, answer => (answer.items.length === 0
        ? nothingHere(answer, noun, nothing)
        : [table({isStale, ...rest, rows: answer.items, sorting: {sort, order}}), pager(answer, footnote)]))),
  ];
}

/** The page in the address, of a list that came whole, in the shape of the server's pages. */
export function pageOf(rows, pageSize) {
  const page = Math.max(1, Math.floor(here.query.page) || 1);
  return {items: rows.slice((page - 1) * pageSize, page * pageSize), total: rows.length, page, pageSize};
}

export function nothingHere({total}, noun, nothing) {
  const {search} = here.query;
  if (total > 0) return empty('This page is past the end.', null, h('a.button', {href: hrefWith({})}, 'First page'));
  if (search) return empty(`No ${noun} match “${search}”.`, null, button('Clear the search', () => amend({search: null})));
  return nothing ?? empty(`There are no ${noun}.`);
}

let typing;

export function searchBox(label) {
  const oninput = ({target}) => {
    clearTimeout(typing);
    typing = setTimeout(() => target.isConnected && amend({search: target.value.trim() || null}), TYPING_PAUSE_MS);
  };
  return h('label.search', icon('search'),
    h('input', {type: 'search', placeholder: label, 'aria-label': label, value: here.query.search ?? '', oninput}), h('kbd', '/'));
}

export function pager({items, total, page, pageSize}, footnote) {
  const first = (page - 1) * pageSize + 1;
  const step = (label, to, possible) => h('a.button.small',
    possible ? {href: hrefWith({page: to > 1 ? to : null})} : {'aria-disabled': 'true'}, label);
  return h('footer.pager',
    h('span.range', `${count(first)}–${count(first + items.length - 1)} of ${count(total)}`),
    footnote,
    total > pageSize && h('nav', {'aria-label': 'Pages'},
      step('Previous', page - 1, page > 1), step('Next', page + 1, page * pageSize < total)));
}
