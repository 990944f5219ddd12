// Who is looking, and what they may do.

import {call, refusals} from './api.js';
import {forget, live} from './live.js';
import {redraw} from './screen.js';

const RETRY_MS = 2000;

/** The answer of /session. `access` is null until it has come, and `problem` then says why it has not. */
export const session = {access: null, readOnly: true, problem: null};

export async function loadSession() {
  try {
    adopt(await call('GET', '/session'));
  } catch (problem) {
    adopt({problem: {cause: problem.message, mend: problem.mend}});
    setTimeout(loadSession, RETRY_MS);
  }
}

/** Keeps the session in step with the user's rights, for as long as each drawing calls it. */
export function followSession() {
  const {data} = live('/session');
  const changed = data && Object.keys(data).some(key => JSON.stringify(data[key]) !== JSON.stringify(session[key]));
  if (changed) queueMicrotask(() => adopt(data)); // Not in the middle of a drawing.
}

/**
 * Whether to offer something: `may('writeTopic', {topic}) && action(...)`. The names are those of `RouteAccess`. With
 * no topic or group it asks about every one. Null while the answer is awaited. Call it only while drawing.
 */
export function may(access, subject) {
  if (session.allowed.includes(access)) return true;
  return subject ? (live('/session', subject).data?.allowed.includes(access) ?? null) : false;
}

export async function logIn(username, password) {
  adopt(await call('POST', '/session', {body: {username, password}}));
}

export async function logOut() {
  await call('DELETE', '/session');
  adopt({access: 'loginNeeded'});
}

function adopt(news) {
  Object.assign(session, news);
  forget();
  redraw();
}

refusals.addEventListener('login_needed', () => adopt({access: 'loginNeeded'}));
