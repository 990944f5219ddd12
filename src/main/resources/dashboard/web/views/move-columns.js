// A table of moves, whether planned or under way.

import {h} from '../kit/dom.js';
import {bytes} from '../kit/format.js';
import {topicLink} from '../kit/parts.js';
import {column, figure} from '../kit/table.js';

const brokers = (ids, others, tag) => ids.map((id, index) => [index > 0 && ', ', others.includes(id) ? id : h(tag, id)]);

export const MOVES = {
  key: move => `${move.topic} ${move.partition}`,
  columns: [
    column('Topic', move => topicLink(move.topic), 'partition'),
    figure('Partition', move => move.partition),
    column('From brokers', ({from, to}) => brokers(from, to, 'del.critical')),
    column('To brokers', ({from, to}) => brokers(to, from, 'ins.ok')),
    figure('Size', move => bytes(move.partitionBytes), 'partitionBytes'),
  ],
};
