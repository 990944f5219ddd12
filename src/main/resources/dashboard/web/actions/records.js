import {call, path} from '../kit/api.js';
import {ask} from '../kit/dialog.js';
import {h} from '../kit/dom.js';
import {DIGITS, checkbox, field, input, numberIn, row, select, textArea} from '../kit/fields.js';
import {plural} from '../kit/format.js';
import {readAgain} from '../views/records.js';
import {pairsIn} from './pairs.js';

const FORMATS = [['text', 'Text'], ['hex', 'Hex']];

export function produceRecord({name, partitions}) {
  const bytesOf = (format, data) => ({format, data: format === 'hex' ? data.replace(/\s/g, '') : data});
  ask({
    title: `Produce to ${name}`,
    verb: 'Produce',
    fields: ({tombstone}) => [
      row(field('Key', input('key', {placeholder: 'None'})), field('Key as', select('keyFormat', FORMATS))),
      field('Value', textArea('value', {rows: 6, disabled: Boolean(tombstone)})),
      checkbox('tombstone', 'No value: in a compacted topic, this deletes the key'),
      row(
        field('Value as', select('valueFormat', FORMATS)),
        field('Partition', input('partition', {type: 'number', min: 0, max: partitions - 1, placeholder: 'By the key'}))),
      field('Headers', textArea('headers', {rows: 2}), 'One name=value a line.'),
    ],
    async run({key, keyFormat, value, valueFormat, tombstone, partition, headers}) {
      const written = await call('POST', path`/topics/${name}/records`, {body: {
        partition: numberIn(partition),
        key: key ? bytesOf(keyFormat, key) : null,
        value: tombstone ? null : bytesOf(valueFormat, value),
        headers: pairsIn(headers, 'headers').map(([header, text]) => ({key: header, value: bytesOf('text', text)})),
      }});
      readAgain();
      return `Written to partition ${written.partition} at offset ${written.offset}.`;
    },
  });
}

export function deleteRecords({name, partitions}) {
  ask({
    title: `Delete records of ${name}?`,
    verb: 'Delete',
    confirm: name,
    fields: ({partition, before}) => [
      row(
        field('Partition', input('partition', {type: 'number', min: 0, max: partitions - 1, placeholder: 'All', required: Boolean(before)})),
        field('Before offset', input('before', {...DIGITS, placeholder: 'The end'}))),
      h('p', `${before ? `The records before offset ${before}` : 'All records'} of ${partition ? `partition ${partition}` : 'every partition'}`,
        ' will be erased. This cannot be undone.'),
    ],
    async run({partition, before, confirm}) {
      const {deletedRecords} = await call('POST', path`/topics/${name}/records/delete`,
        {body: {partition: numberIn(partition), beforeOffset: before || undefined, confirm}});
      readAgain();
      if (deletedRecords > 0) return `Deleted ${plural(deletedRecords, 'record')}.`;
      return `Nothing was deleted: there were no records${before ? ` before offset ${before}` : ''}.`;
    },
  });
}
