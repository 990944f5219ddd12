// The settings of a broker or a topic, and where each came from.

import {h} from '../kit/dom.js';
import {bytes, duration} from '../kit/format.js';
import {badge, muted, segments} from '../kit/parts.js';
import {here} from '../kit/route.js';
import {empty} from '../kit/states.js';
import {column, listing} from '../kit/table.js';

const EVERY_MS = 10_000;

export function settingList(route) {
  return listing({
    route,
    query: {changed: here.query.changed},
    everyMs: EVERY_MS,
    noun: 'settings',
    defaultSort: 'name',
    key: setting => setting.name,
    filters: segments('Which settings', 'changed', [['false', 'All'], ['true', 'Changed']]),
    nothing: empty('Every setting has its default.'),
    columns: [
      column('Setting', setting => [h('span.mono.name', setting.name), h('div.note.prose', withCode(setting.description))], 'name'),
      column('Value', value),
      column('From', ({source}) => (source === 'default' ? muted('default') : badge(source, 'accent')), 'source'),
    ],
  });
}

/** Descriptions mark names with backticks. */
function withCode(text) {
  return text.split('`').map((piece, index) => (index % 2 === 0 ? piece : h('code', piece)));
}

function value(setting) {
  if (setting.sensitive) return muted('Hidden');
  const differs = setting.source !== 'default' && setting.defaultValue != null && setting.defaultValue !== setting.value;
  return [
    setting.value ? h('span.mono.wraps', setting.value) : muted('None'),
    inPlainUnits(setting),
    differs && h('div.note', 'Default: ', h('span.mono', setting.defaultValue || 'none')),
  ];
}

function inPlainUnits({name, value: text}) {
  const number = Number(text);
  if (!Number.isSafeInteger(number)) return null;
  if (name.endsWith('.ms') && number >= 60_000) return muted(` ${duration(number / 1000)}`);
  return /\bbytes\b/.test(name) && number >= 1024 && muted(` ${bytes(number)}`);
}
