// Asks again about shown records whose transactions were open when they were read, until each has an outcome.

import {call, path} from '../kit/api.js';
import {redraw} from '../kit/screen.js';

const EVERY_MS = 1000;

export class PendingOutcomes {
  #route;
  #search;
  #shown;
  #timer;
  #closed = false;
  /** For each partition, when it was last asked about and the offset at which that began. */
  #asked = new Map();

  /** `shown()` gives the records, which a read for `search` in `searchIn` has found. Their `outcome` is set in place. */
  constructor(topic, shown, {search, searchIn} = {}) {
    this.#route = path`/topics/${topic}/records/read`;
    this.#search = {search, searchIn};
    this.#shown = shown;
    this.#schedule();
  }

  close() {
    this.#closed = true;
    clearTimeout(this.#timer);
  }

  #schedule() {
    if (!this.#closed) this.#timer = setTimeout(() => this.#round().finally(() => this.#schedule()), EVERY_MS);
  }

  /** A round ends after a second, so the partitions that have waited longest go first. */
  async #round() {
    const deadlineMs = Date.now() + EVERY_MS;
    const askedMs = partition => this.#asked.get(partition)?.timeMs ?? 0;
    const partitions = new Set(this.#shown().filter(isPending).map(record => record.partition));
    for (const partition of [...partitions].sort((a, b) => askedMs(a) - askedMs(b))) {
      if (this.#closed || document.hidden || Date.now() > deadlineMs) return;
      await this.#ask(partition);
    }
  }

  async #ask(partition) {
    const records = this.#shown()
      .filter(record => record.partition === partition)
      .sort((a, b) => Number(BigInt(a.offset) - BigInt(b.offset)));
    const span = records.slice(records.findIndex(isPending), records.findLastIndex(isPending) + 1);
    if (span.length === 0) return;
    const {offset} = span[0];
    // While the oldest stays pending, so do all after it. A long transaction then costs one record a round.
    const limit = this.#asked.get(partition)?.offset === offset ? 1 : span.length;
    this.#asked.set(partition, {timeMs: Date.now(), offset});
    const body = {...this.#search, from: 'offset', partition, offset, limit};
    const step = await call('POST', this.#route, {body}).catch(() => null);
    if (!step || step.warnings.length > 0) return; // The next round tries again.
    const outcomes = new Map(step.records.map(record => [record.offset, record.outcome]));
    const passed = ({offset: at}) => step.state === 'end' || BigInt(at) < BigInt(step.records.at(-1)?.offset ?? -1);
    for (const record of span.filter(isPending)) {
      record.outcome = outcomes.get(record.offset) ?? (passed(record) ? 'deleted' : 'pending');
    }
    redraw();
  }
}

const isPending = record => record.outcome === 'pending';
