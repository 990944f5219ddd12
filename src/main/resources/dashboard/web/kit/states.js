// What a view shows in place of its data, or above it: loading, empty, failed and stale.

import {h} from './dom.js';
import {brokerList, clock} from './format.js';
import {icon} from './icons.js';
import {live} from './live.js';
import {session} from './session.js';

/** Draws the data of a poll with `view`, once there is some. After a failure the last data stays, marked as old. */
export function loaded(poll, view) {
  if (!poll.data) return poll.problem ? failed(poll.problem) : loading();
  return [poll.problem && !isCutOff() && outdated(poll), view(poll.data)];
}

/** What shows that the broker answers: the cluster, or for one who may not see that, the session. */
export const pulse = () => live(session.views.cluster ? '/cluster' : '/session');

/** When the broker itself is gone, the frame says so, once for the whole page. */
export function isCutOff() {
  const {data, problem} = pulse();
  return data != null && problem?.code === 'no_answer';
}

export function outdated({problem, answeredMs}) {
  return notice('warning', problem.message, `Shown as it was at ${clock(answeredMs)}. ${problem.mend}`);
}

export function loading() {
  return h('div.loading', {role: 'status', 'aria-label': 'Loading'}, h('span'), h('span'), h('span'));
}

export function empty(headline, advice, button) {
  return h('div.empty', h('h3', headline), advice && h('p', advice), button);
}

export function notAllowed(advice) {
  return h('div.empty.failed', {role: 'alert'}, icon('warning'), h('h3', 'Not allowed'), h('p', advice));
}

export function failed(problem) {
  if (problem.code === 'forbidden') return notAllowed(`${problem.message} ${problem.mend}`);
  return h('div.empty.failed', {role: 'alert'}, icon('warning'), h('h3', problem.message), h('p', problem.mend));
}

export function notice(level, cause, mend) {
  return h('div.notice', {class: level, role: level === 'critical' ? 'alert' : 'status'},
    icon(level), h('p', h('strong', cause), ' ', mend));
}

export function staleNotice(ids = []) {
  return ids.length > 0 && notice('warning', `No fresh figures from ${brokerList(ids)}.`, 'Those in italics are the last known.');
}
