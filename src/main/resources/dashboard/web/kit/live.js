// Answers that stay fresh. A view calls `live` while it draws, and polling lasts for as long as it keeps doing so.

import {call, withQuery} from './api.js';
import {kept, redraw} from './screen.js';

const EVERY_MS = 2000;
const MOST_REMEMBERED = 40;
const REMEMBERED_MS = 5 * 60_000;

const polls = new Set();
// The last answer about each subject. It bridges the wait after a new sort or page, and after the Back button.
const remembered = new Map();

/** Gives `{data, problem, answeredMs}`. After a failure `data` is the last known, unless the thing is gone. */
export function live(route, query = {}, everyMs = EVERY_MS) {
  return kept(withQuery(route, query), () => new Poll(route, query, everyMs));
}

/** Asks again at once, as after an action. */
export function refresh() {
  remembered.clear();
  polls.forEach(poll => poll.ask());
}

export function forget() {
  remembered.clear();
}

document.addEventListener('visibilitychange', () => polls.forEach(poll => poll.ask()));

class Poll {
  data = null;
  problem = null;
  answeredMs = null;
  #asked = 0;
  #timer;

  constructor(route, query, everyMs) {
    const {search, sort, order, page, ...subject} = query;
    Object.assign(this, {route, query, everyMs, subject: withQuery(route, subject)});
    const last = remembered.get(this.subject);
    if (last && Date.now() - last.answeredMs < REMEMBERED_MS) Object.assign(this, last);
    polls.add(this);
    this.ask();
  }

  async ask() {
    clearTimeout(this.#timer);
    if (document.hidden && this.#asked > 0) return;
    const turn = ++this.#asked;
    const outcome = await call('GET', this.route, {query: this.query}).then(data => ({data}), problem => ({problem}));
    if (turn !== this.#asked) return;
    if (outcome.problem) this.#failed(outcome.problem);
    else this.#answered(outcome.data);
    this.#timer = setTimeout(() => this.ask(), this.problem ? EVERY_MS : this.everyMs);
    redraw();
  }

  close() {
    this.#asked++;
    clearTimeout(this.#timer);
    polls.delete(this);
  }

  #answered(data) {
    const known = {data, answeredMs: Date.now()};
    Object.assign(this, known, {problem: null});
    remembered.delete(this.subject);
    if (data.items?.length !== 0) remembered.set(this.subject, known); // An empty search must not stand in for a list.
    if (remembered.size > MOST_REMEMBERED) remembered.delete(remembered.keys().next().value);
  }

  #failed(problem) {
    this.problem = problem;
    if (['not_found', 'bad_request', 'forbidden'].includes(problem.code)) {
      this.data = null;
      remembered.delete(this.subject);
    }
  }
}
