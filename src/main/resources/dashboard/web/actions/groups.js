import {call} from '../kit/api.js';
import {ask} from '../kit/dialog.js';
import {h} from '../kit/dom.js';
import {DIGITS, MOMENT, NUMBER_LIST, field, input, momentIn, numberIn, numbersIn, row, select} from '../kit/fields.js';
import {count, plural, signed} from '../kit/format.js';
import {offset} from '../kit/parts.js';
import {go, href} from '../kit/route.js';
import {notice} from '../kit/states.js';
import {column, excerpt, figure} from '../kit/table.js';

const TARGETS = [['start', 'The oldest record'], ['end', 'The end'], ['time', 'A time'], ['offset', 'An offset'], ['shift', 'Back or on by a number']];

export function resetOffsets({id, topics, share}) {
  ask({
    title: 'Reset offsets',
    verb: 'Reset',
    confirm: id,
    fields: ({to, topic}) => [
      row(
        field('Move to', select('to', TARGETS)),
        to === 'time' && field('Time', input('time', {...MOMENT, required: true})),
        to === 'offset' && field('Offset', input('offset', {...DIGITS, required: true})),
        to === 'shift' && field('Records', input('shift', {type: 'number', required: true, placeholder: '-100 reads 100 again'}))),
      row(
        field('Topic', input('topic', {list: 'group-topics', placeholder: 'All that the group reads'})),
        field('Partitions', input('partitions', {...NUMBER_LIST, placeholder: 'All', disabled: !topic}))),
      share && h('p.muted', 'The group forgets what it has finished or tried beyond the new offsets, and its totals start again.'),
      h('datalist', {id: 'group-topics'}, topics.map(name => h('option', {value: name}))),
    ],
    preview: {
      load: values => call('POST', '/group/reset-preview', {query: {id}, body: {
        to: values.to,
        topic: values.topic.trim() || undefined,
        partitions: numbersIn(values.partitions),
        timeMs: momentIn(values.time),
        offset: values.offset,
        shift: numberIn(values.shift),
      }}),
      view: resetPlan,
      allows: ({blocker, changes}) => !blocker && changes.length > 0,
    },
    async run({confirm}, plan) {
      const changes = plan.changes.map(change => ({topic: change.topic, partition: change.partition, offset: change.offset}));
      const done = await call('POST', '/group/reset', {query: {id}, body: {confirm, changes}});
      return `Reset the offsets of ${plural(done.partitions, 'partition')}.`;
    },
  });
}

function resetPlan({changes, replayed, skipped, blocker}) {
  const unset = changes.filter(change => change.currentOffset == null).length;
  return [
    blocker && notice('warning', blocker.cause, blocker.mend),
    h('p', h('strong', plural(replayed, 'record')), ' will be read again, and ', h('strong', count(skipped)), ' skipped.',
      unset > 0 && ` That leaves out ${plural(unset, 'partition')} in which the group has no offset yet.`),
    excerpt({
      rows: changes,
      key: change => `${change.topic} ${change.partition}`,
      columns: [
        column('Topic', change => h('span.name', change.topic)),
        figure('Partition', change => change.partition),
        figure('Now', change => offset(change.currentOffset)),
        figure('After', change => offset(change.offset)),
        figure('Change', change => signed(change.change)),
        figure('Lag after', change => count(change.lagAfter)),
      ],
    }),
  ];
}

export function deleteGroup({id, share}) {
  ask({
    title: 'Delete this group?',
    verb: 'Delete',
    confirm: id,
    fields: () => h('p', `Its offsets will be erased. A consumer that joins it later starts where ${
      share ? 'the group’s share.auto.offset.reset' : 'its auto.offset.reset'} says.`),
    async run({confirm}) {
      await call('DELETE', '/group', {query: {id, confirm}});
      go(href(['groups']));
      return `Deleted ${id}.`;
    },
  });
}
