// Reads records step by step for one query: until a page is full, the bound is reached, or for ever when following.

import {call, path} from '../kit/api.js';
import {redraw} from '../kit/screen.js';
import {PendingOutcomes} from './pending-outcomes.js';

const PAGE = 50;
const MOST_SHOWN = 500;
const FOLLOW_EVERY_MS = 1000;
// Nobody reads faster than a page a second. Further behind than this, following jumps to the end.
const MOST_BEHIND = 500;

export const recordKey = record => `${record.partition}/${record.offset}`;

export class RecordReader {
  records = [];
  /** reading, more, bound, end, following or failed. */
  state = 'reading';
  progress = null;
  /** How many have been read, of which `records` holds the latest. */
  found = 0;
  warnings = [];
  problem = null;
  /** The keys of opened rows. */
  opened = new Set();
  /** How many records following has left out to keep up. The record after each gap has its size in `skippedBefore`. */
  skipped = 0;
  #route;
  #query;
  #cursor;
  #run = 0;
  #outcomes;
  #mustJump = false;
  /** The size of a gap after which no record has come yet. */
  #gap = 0;

  constructor(topic, query) {
    this.#route = path`/topics/${topic}/records/read`;
    this.#query = query;
    this.#outcomes = new PendingOutcomes(topic, () => this.records, query);
    this.resume();
  }

  /** New records would move what is being read, so they wait while a row is open, or text selected, or the top is away. */
  get held() {
    const topIsAway = document.querySelector('.records tbody tr')?.getBoundingClientRect().bottom < 0;
    return this.opened.size > 0 || topIsAway || !getSelection().isCollapsed || document.hidden;
  }

  async resume() {
    const run = ++this.#run;
    const wanted = () => run === this.#run;
    const following = this.#query.from === 'live';
    Object.assign(this, {state: following ? 'following' : 'reading', problem: null});
    redraw();
    try {
      await (following ? this.#follow(wanted) : this.#readPage(wanted));
    } catch (problem) {
      if (!wanted()) return;
      Object.assign(this, {state: 'failed', problem});
      if (following) setTimeout(() => wanted() && this.resume(), 2 * FOLLOW_EVERY_MS);
    }
    redraw();
  }

  stop() {
    this.#run++;
    this.state = 'more';
    redraw();
  }

  close() {
    this.#run++;
    this.#outcomes.close();
  }

  async #readPage(wanted) {
    for (let missing = PAGE; this.state === 'reading';) {
      const step = await this.#step({limit: missing, cursor: this.#cursor});
      if (!wanted()) return;
      this.#adopt(step, step.cursor);
      this.records = [...this.records, ...step.records].slice(-MOST_SHOWN);
      this.found += step.records.length;
      missing -= step.records.length;
      if (step.state !== 'more' || missing <= 0) this.state = step.state;
    }
  }

  async #follow(wanted) {
    while (wanted()) {
      const hurry = this.progress && this.held ? false : await this.#followOnce(wanted);
      redraw();
      if (!hurry) await new Promise(resolve => setTimeout(resolve, FOLLOW_EVERY_MS));
    }
  }

  /** Tells whether there is more to look through at once. */
  async #followOnce(wanted) {
    const starting = !this.#cursor;
    const skipToLast = this.#mustJump ? PAGE : undefined;
    const step = await this.#step(starting ? {from: 'end', limit: PAGE} : {limit: 2 * PAGE, cursor: this.#cursor, skipToLast});
    if (!wanted() || (this.progress && this.held)) return false;
    this.#adopt(step, starting ? step.liveCursor : step.cursor);
    const arrived = starting ? step.records : step.records.toReversed();
    this.skipped += step.skippedRecords;
    this.#gap += step.skippedRecords;
    if (arrived.length > 0) {
      arrived.at(-1).skippedBefore = this.#gap;
      this.#gap = 0;
    }
    this.records = [...arrived, ...this.records].slice(0, MOST_SHOWN);
    if (starting) return false;
    const farBehind = step.progress.remainingRecords > MOST_BEHIND;
    const full = step.records.length === 2 * PAGE;
    this.#mustJump = farBehind && full;
    return !this.#mustJump && (farBehind || full);
  }

  #step(changes) {
    return call('POST', this.#route, {body: {...this.#query, ...changes}});
  }

  #adopt({progress, warnings}, cursor) {
    Object.assign(this, {progress, warnings});
    this.#cursor = cursor;
    redraw();
  }
}
