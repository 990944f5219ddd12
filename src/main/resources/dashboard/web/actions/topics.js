import {call, path} from '../kit/api.js';
import {ask} from '../kit/dialog.js';
import {h} from '../kit/dom.js';
import {field, input, numberIn, row, textArea} from '../kit/fields.js';
import {bytes, plural} from '../kit/format.js';
import {go, href} from '../kit/route.js';
import {notice} from '../kit/states.js';
import {pairsIn} from './pairs.js';

export function createTopic() {
  const number = {type: 'number', min: 1, placeholder: 'The broker’s default'};
  ask({
    title: 'Create a topic',
    verb: 'Create',
    fields: () => [
      field('Name', input('name', {required: true}), 'Letters, digits, dots, hyphens and underscores.'),
      row(field('Partitions', input('partitions', number)), field('Replicas of each', input('replicas', number))),
      field('Settings', textArea('settings', {placeholder: 'retention.ms=86400000'}), 'One name=value a line.'),
    ],
    async run({name, partitions, replicas, settings}) {
      const created = await call('POST', '/topics', {body: {
        name: name.trim(),
        partitions: numberIn(partitions),
        replicationFactor: numberIn(replicas),
        settings: Object.fromEntries(pairsIn(settings, 'settings').map(([key, value]) => [key, value.trim()])),
      }});
      go(href(['topics', created.name]));
      return `Created ${created.name} with ${plural(created.partitions, 'partition')}.`;
    },
  });
}

export function deleteTopic({name, records, sizeBytes, groupCount}) {
  ask({
    title: 'Delete this topic?',
    verb: 'Delete',
    confirm: name,
    fields: () => h('p',
      records == null ? 'All its records' : `Its ${plural(records, 'record')} (${bytes(sizeBytes)})`,
      ' will be erased from every broker. This cannot be undone.',
      groupCount > 0 && h('strong', ` It is read by ${plural(groupCount, 'group')}.`)),
    async run({confirm}) {
      await call('DELETE', path`/topics/${name}`, {query: {confirm}});
      go(href(['topics']));
      return `Deleted ${name}.`;
    },
  });
}

export function addPartitions({name, partitions}) {
  ask({
    title: `Add partitions to ${name}`,
    verb: 'Add',
    confirm: name,
    fields: () => [
      field('New total', input('count', {type: 'number', min: partitions + 1, required: true}), `It has ${partitions}.`),
      notice('warning', 'Partitions cannot be removed again.', 'Keys will map to other partitions, so a key’s new records may be read before its old ones.'),
    ],
    async run({count, confirm}) {
      await call('POST', path`/topics/${name}/partitions`, {body: {count: Number(count), confirm}});
      return `${name} has ${plural(Number(count), 'partition')}.`;
    },
  });
}
