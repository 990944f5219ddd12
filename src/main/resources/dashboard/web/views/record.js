// One record: in an opened row, or on a page of its own.

import {path} from '../kit/api.js';
import {h} from '../kit/dom.js';
import {instant} from '../kit/format.js';
import {live} from '../kit/live.js';
import {badge, card, facts, pageHeader} from '../kit/parts.js';
import {href} from '../kit/route.js';
import {loaded} from '../kit/states.js';
import {payloadBlock, payloadText} from './payload.js';

const RARELY_MS = 600_000;
const STAMPED_BY = {CreateTime: ', set by the producer', LogAppendTime: ', set by the broker'};
const OUTCOMES = {
  aborted: ['Aborted', 'critical', 'Its transaction was aborted. Consumers with read_committed skip it.'],
  pending: ['Pending', 'warning', 'When it was read, its transaction or an earlier one was still open.'],
};

/** Marks a record that consumers with read_committed do not get. */
export function outcomeBadge({outcome}) {
  return outcome in OUTCOMES && badge(...OUTCOMES[outcome]);
}

export function recordView(topic, partition, offset) {
  const records = query => href(['topics', topic, 'records'], query);
  return [
    pageHeader({
      title: `Partition ${partition}, offset ${offset}`,
      parents: [['Topics', href(['topics'])], [topic, records()]],
      actions: h('a.button', {href: records({from: 'offset', partition, offset})}, 'Read on from here'),
    }),
    loaded(live(path`/topics/${topic}/records/${partition}/${offset}`, {}, RARELY_MS),
      record => card(null, recordDetails(topic, record, {linked: false}))),
  ];
}

export function recordDetails(topic, record, {linked}) {
  const {partition, offset, key, value, headers} = record;
  const cut = key?.truncated || value?.truncated;
  return h('div.record',
    h('div.stack', payloadBlock('Key', key), payloadBlock('Value', value)),
    h('div.stack',
      facts([
        ['Time', [instant(record.timestampMs), STAMPED_BY[record.timestampType]]],
        ['Compression', record.compression],
        ['Transactional', record.transactional ? ['Yes ', outcomeBadge(record)] : 'No'],
      ]),
      headers.length > 0 && h('div.headers',
        h('h3', 'Headers'),
        facts(headers.map(header => [h('span.mono', header.key), payloadText(header.value)]))),
      linked && h('a', {href: href(['topics', topic, 'records', partition, offset])}, cut ? 'Show the whole record' : 'Link to this record')));
}
