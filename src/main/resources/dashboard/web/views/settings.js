// The settings of the cluster, a broker, a topic or a group, where each came from, and a broker's log levels.

import {editSetting, setLogLevel} from '../actions/settings.js';
import {path, withQuery} from '../kit/api.js';
import {h} from '../kit/dom.js';
import {brokerList, bytes, duration} from '../kit/format.js';
import {action, badge, muted, pageHeader, segments, withCode} from '../kit/parts.js';
import {here} from '../kit/route.js';
import {may} from '../kit/session.js';
import {empty} from '../kit/states.js';
import {buttons, column, listing} from '../kit/table.js';

const EVERY_MS = 10_000;
const SOURCES = {liveBroker: 'run time, this broker', liveCluster: 'run time, all brokers'};
const OF_BROKERS = {default: 'by default', broker: 'given at the start', liveBroker: 'set at run time', liveCluster: 'set for all'};

export function clusterSettingsView() {
  return [
    pageHeader({title: 'Settings'}),
    h('p.muted', 'These are the values that the brokers use. One that is set here applies to every broker at once, unless it has a run-time value of its own.'),
    settingList('/cluster/settings', 'liveCluster'),
  ];
}

export function settingList(route, ownSource, changeable = may('alterClusterSettings'), subject = {}) {
  return listing({
    route,
    query: {...subject, changed: here.query.changed},
    everyMs: EVERY_MS,
    noun: 'settings',
    defaultSort: 'name',
    key: setting => setting.name,
    filters: segments('Which settings', 'changed', [['false', 'All'], ['true', 'Changed']]),
    nothing: empty('Every setting has its default.'),
    columns: [
      column('Setting', setting => [h('span.mono.name', setting.name), h('div.note.prose', withCode(setting.description))], 'name'),
      column('Value', value),
      column('From', origin, 'source'),
      changeable && buttons(setting => setting.editable && action('Change', () => editSetting(withQuery(route, {id: subject.id}), ownSource, setting), 'small')),
    ],
  });
}

export function loggerList(broker) {
  return listing({
    route: path`/brokers/${broker}/loggers`,
    everyMs: EVERY_MS,
    noun: 'loggers',
    defaultSort: 'name',
    key: logger => logger.name,
    columns: [
      column('Logger', logger => h('span.mono', logger.name), 'name'),
      column('Level', logger => badge(logger.level, ['TRACE', 'DEBUG'].includes(logger.level) && 'warning'), 'level'),
      may('alterClusterSettings') && buttons(logger => action('Change', () => setLogLevel(broker, logger), 'small')),
    ],
  });
}

function origin({source, byBroker}) {
  if (byBroker.length > 0) return badge('differs by broker', 'warning');
  return source === 'default' ? muted('default') : badge(SOURCES[source] ?? source, 'accent');
}

function valuesByBroker({name, value: forAll, source, byBroker}) {
  return [
    byBroker.map(each => h('div',
      each.value ? h('span.mono.wraps', each.value) : muted('None'),
      inPlainUnits({name, value: each.value}),
      muted(` on ${brokerList(each.brokers)}, ${OF_BROKERS[each.source]}`))),
    source === 'liveCluster' && h('div.note', 'Set for all brokers: ', h('span.mono', forAll)),
  ];
}

function value(setting) {
  if (setting.sensitive) return muted('Hidden');
  if (setting.byBroker.length > 0) return valuesByBroker(setting);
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
  if (name.endsWith('.ms') && number >= 60_000) return muted(` (${duration(number / 1000)})`);
  return /\bbytes\b/.test(name) && number >= 1024 && muted(` (${bytes(number)})`);
}
