// A broker's clients: their traffic by user and client id, and their connections.

import {path} from '../kit/api.js';
import {h} from '../kit/dom.js';
import {ago, byteRate, bytes, millis, rate, UNKNOWN} from '../kit/format.js';
import {badge, muted} from '../kit/parts.js';
import {href} from '../kit/route.js';
import {empty} from '../kit/states.js';
import {column, figure, ifAny, listing} from '../kit/table.js';

const OTHERS = '(others)';

const name = text => h('span.name', text || UNKNOWN);
const connectButton = () => h('a.button', {href: href(['connect'])}, 'Connect one');

export function clientList(id) {
  const nameOrRest = (text, rest) => (text === OTHERS ? muted(rest) : name(text));
  return listing({
    route: path`/brokers/${id}/client-traffic`,
    noun: 'clients',
    filters: h('a', {href: href(['clients'])}, 'What clients measure themselves'),
    key: client => JSON.stringify([client.user, client.clientId]),
    nothing: empty('No client has used this broker in the last ten minutes.', null, connectButton()),
    columns: [
      column('Client id', client => nameOrRest(client.clientId, 'All other client ids'), 'clientId'),
      column('User', client => nameOrRest(client.user, 'All other users'), 'user'),
      figure('Requests', client => rate(client.requestsPerSecond), 'requestsPerSecond'),
      figure('Records in', client => rate(client.recordsInPerSecond), 'recordsInPerSecond'),
      figure('In', client => byteRate(client.bytesInPerSecond), 'bytesInPerSecond'),
      figure('Out', client => byteRate(client.bytesOutPerSecond), 'bytesOutPerSecond'),
      ifAny(client => client.throttledFraction > 0, figure('Throttled', throttled, 'throttledFraction')),
    ],
  });
}

function throttled({throttledFraction}) {
  return throttledFraction > 0 && badge(`${millis(throttledFraction * 1000)} a second`, 'warning', 'A quota makes it wait.');
}

export function connectionList(id) {
  return listing({
    route: path`/brokers/${id}/clients`,
    noun: 'connections',
    defaultSort: 'clientId',
    key: client => `${client.listener} ${client.address}`,
    nothing: empty('No client is connected to this broker.', null, connectButton()),
    columns: [
      column('Client id', client => name(client.clientId), 'clientId'),
      column('User', client => name(client.user), 'user'),
      column('Address', client => h('span.mono', client.address), 'address'),
      column('Listener', client => client.listener),
      column('Software', client => h('span.wraps', `${client.software} ${client.softwareVersion}`.trim() || UNKNOWN), 'software'),
      figure('Received', client => bytes(client.receivedBytes), 'receivedBytes'),
      figure('Sent', client => bytes(client.sentBytes), 'sentBytes'),
      figure('Connected', client => ago(client.sinceMs), 'sinceMs'),
    ],
  });
}
