// The metrics that clients push: the slowest clients of the cluster, and all values of one.

import {h} from '../kit/dom.js';
import {ago, byteRate, bytes, count, duration, millis, rate, short, UNKNOWN} from '../kit/format.js';
import {live} from '../kit/live.js';
import {brokerLink, card, facts, groupLink, muted, pageHeader} from '../kit/parts.js';
import {here, href} from '../kit/route.js';
import {empty, notice} from '../kit/states.js';
import {column, figure, ifAny, listing} from '../kit/table.js';
import {code} from './connect.js';

const STANDARD = 'org.apache.kafka.';
const LONG_WITHOUT_POLL_SECONDS = 10;
const SUBSCRIBE = `klamm configs set --client-metrics all interval.ms=30000 \\
  metrics=${STANDARD}producer.,${STANDARD}consumer.`;

const percent = ratio => (ratio == null ? UNKNOWN : `${Math.round(100 * ratio)}%`);
const nanos = ns => (ns < 1e6 ? `${short(ns / 1e3)} µs` : millis(ns / 1e6));

// Clients send no units, so they follow from Kafka's names. The first match counts.
const UNITS = [
  [/\.ns\.(avg|max|total)$/, nanos],
  [/\.ratio(\.avg)?$/, percent],
  [/\.(time|latency|time\.between\.poll)\.(avg|max)$|\.latency\.total$/, millis],
  [/\.seconds\.ago$|\.metadata\.age$/, seconds => (seconds < 0 ? 'Never' : duration(seconds))],
  [/\.(byte|bytes\.consumed)\.rate$/, byteRate],
  [/\.(byte|bytes\.consumed)\.total$|\.bytes$|\.size\.(avg|max)$/, bytes],
  [/(?<!\.compression)\.rate$/, rate],
];

function withUnit({name, value}) {
  const format = name.startsWith(STANDARD) && UNITS.find(([pattern]) => pattern.test(name))?.[1];
  return h('span', {title: String(value)}, (format || plain)(value));
}

const plain = value => (Number.isInteger(value) ? count(value) : String(Number(value.toPrecision(4))));
const ifPushed = (title, key, cell) => ifAny(client => client[key] != null, figure(title, cell, key));
const averageAndMax = (average, max) => [millis(average), max != null && h('div.note', `at most ${millis(max)}`)];

export function instancesView() {
  return [
    pageHeader({title: 'Clients'}),
    listing({
      route: '/clients',
      noun: 'clients',
      key: client => JSON.stringify([client.user, client.instanceId, client.host, client.clientId]),
      brokerOf: client => client.broker,
      nothing: howToSubscribe(),
      footnote: muted('As the clients measure themselves. Times are averages.'),
      columns: [
        column('Client id', client => [instanceLink(client), h('div.note', client.software)], 'clientId'),
        ifAny(client => client.group != null, column('Group', ({group}) => (group == null ? UNKNOWN : groupLink(group)))),
        column('User', client => [h('span.name', client.user), h('div.note', client.host)], 'user'),
        ifAny(client => client.pollIntervalAvgMs != null || isStuck(client), figure('Between polls', betweenPolls, 'pollIntervalAvgMs')),
        ifPushed('Idle in poll', 'pollIdleRatio', client => percent(client.pollIdleRatio)),
        ifPushed('Queue time', 'queueTimeAvgMs', client => averageAndMax(client.queueTimeAvgMs, client.queueTimeMaxMs)),
        ifPushed('Request latency', 'latencyAvgMs', client => millis(client.latencyAvgMs)),
        figure('Pushed', client => ago(client.pushedMs), 'pushedMs'),
      ],
    }),
  ];
}

function instanceLink({instanceId, user, host, clientId}) {
  return h('a.name', {href: href(['clients', instanceId], {user, host})}, clientId || '(empty id)');
}

const isStuck = client => client.lastPollSecondsAgo >= LONG_WITHOUT_POLL_SECONDS;

function betweenPolls(client) {
  return [
    averageAndMax(client.pollIntervalAvgMs, client.pollIntervalMaxMs),
    isStuck(client) && h('div.note.warning', `no poll for ${duration(client.lastPollSecondsAgo)}`),
  ];
}

function howToSubscribe() {
  return [
    empty('No client pushes its metrics.', 'Subscribe to them, and a consumer’s time between polls or a producer’s queue time '
      + 'appears here, with no change to the application. Running clients notice within five minutes. The cluster must be finalized.'),
    h('div.padded', code(h('h3', 'Subscribe to all producers and consumers'), SUBSCRIBE)),
  ];
}

export function instanceView(instanceId) {
  const {user, host} = here.query;
  const client = live('/clients', {search: instanceId}).data?.items
    .find(each => each.instanceId === instanceId && each.user === user && each.host === host);
  return [
    pageHeader({title: client?.clientId || instanceId, parents: [['Clients', href(['clients'])]]}),
    client?.omittedSeries > 0 && notice('warning', `${count(client.omittedSeries)} of its series are left out.`, 'Subscribe to fewer metrics.'),
    client && card(null, facts([
      ['Instance id', h('span.mono', instanceId)],
      ['User', client.user],
      client.group != null && ['Group', groupLink(client.group)],
      ['Host', h('span.mono', client.host)],
      ['Software', client.software || UNKNOWN],
      ['Last push', [`${ago(client.pushedMs)}, to `, brokerLink(client.broker)]],
    ])),
    listing({
      route: '/client/metrics',
      query: {instanceId, user, host},
      noun: 'metrics',
      defaultSort: 'name',
      key: metric => JSON.stringify([metric.name, metric.labels]),
      columns: [
        column('Metric', ({name}) => h('span.mono', name.startsWith(STANDARD) ? name.slice(STANDARD.length) : name), 'name'),
        column('Labels', ({labels}) => h('span.wraps', Object.entries(labels).map(pair => pair.join('=')).join(', '))),
        figure('Value', withUnit, 'value'),
      ],
    }),
  ];
}
