// Who is looking, and what they may do.

import {call, refusals} from './api.js';
import {forget} from './live.js';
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
