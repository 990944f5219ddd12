// All that is shown before the session allows more. The address stays, so a link leads on after the login.

import {h} from '../kit/dom.js';
import {field, input, valuesOf} from '../kit/fields.js';
import {kept, redraw} from '../kit/screen.js';
import {logIn, session} from '../kit/session.js';
import {loading, notice} from '../kit/states.js';

export function loginView() {
  if (!session.access && !session.problem) return loading();
  document.title = 'Klamm';
  return h('main.gate', h('div.card',
    h('h1.brand', h('img', {src: 'logo.svg', alt: ''}), 'Klamm'),
    session.access === 'loginNeeded' ? form() : notice('warning', session.problem.cause, session.problem.mend)));
}

function form() {
  const attempt = kept('login', () => ({problem: null}));
  const onsubmit = event => {
    event.preventDefault();
    const {username, password} = valuesOf(event.currentTarget);
    logIn(username, password).catch(problem => {
      attempt.problem = problem;
      redraw();
    });
  };
  return h('form', {onsubmit},
    field('User name', input('username', {autocomplete: 'username', required: true, autofocus: true})),
    field('Password', input('password', {type: 'password', autocomplete: 'current-password', required: true})),
    attempt.problem && notice('critical', attempt.problem.message, attempt.problem.mend),
    h('button.button.primary', 'Log in'));
}
