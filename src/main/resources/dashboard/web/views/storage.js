// A broker's log directories, and which replica lies in which.

import {moveToDirectory} from '../actions/moves.js';
import {path} from '../kit/api.js';
import {h} from '../kit/dom.js';
import {bytes, count} from '../kit/format.js';
import {action, badge, card, topicLink} from '../kit/parts.js';
import {may} from '../kit/session.js';
import {empty} from '../kit/states.js';
import {buttons, column, figure, listing, table} from '../kit/table.js';
import {diskUse} from './brokers.js';
import {cordonAction, cordonBadge} from './cordons.js';

export function directories({id, disks, status}, withActions) {
  return card('Log directories', disks.length === 0 ? empty('The broker has not reported them.') : table({
    rows: disks,
    key: disk => disk.path,
    isStale: () => status !== 'up',
    columns: [
      column('Path', disk => [h('span.mono.wraps', disk.path), ' ', cordonBadge(id, disk.path)]),
      column('Used', diskUse),
      figure('Free', disk => bytes(disk.freeBytes)),
      figure('Size', disk => bytes(disk.totalBytes)),
      withActions && disks.length > 1 && status === 'up' && buttons(disk => cordonAction(id, disk.path, 'small')),
    ],
  }));
}

export function storage(broker) {
  const hasChoice = broker.disks.filter(disk => disk.online).length > 1;
  return [
    directories(broker, true),
    listing({
      route: path`/brokers/${broker.id}/replicas`,
      noun: 'replicas',
      defaultSort: 'partition',
      key: ({topic, partition, directory}) => `${topic} ${partition} ${directory}`,
      nothing: may('describeTopic')
        ? empty('This broker holds no replicas.', 'A rebalance gives it its share.')
        : empty('This broker holds no replicas, or none that you may see.'),
      columns: [
        column('Topic', replica => topicLink(replica.topic), 'partition'),
        figure('Partition', replica => replica.partition),
        column('Directory', ({directory, future, offsetLag}) =>
          [h('span.mono.wraps', directory), ' ', future && badge(`Being copied, ${count(offsetLag)} behind`, 'accent')], 'directory'),
        figure('Size', replica => bytes(replica.sizeBytes), 'sizeBytes'),
        hasChoice && may('alterPlacement') && buttons(replica => !replica.future && action('Move', () => moveToDirectory(broker, replica), 'small')),
      ],
    }),
  ];
}
