// The fields of forms. The elements hold what is typed, and `valuesOf` reads it.

import {h} from './dom.js';

export const DIGITS = {inputmode: 'numeric', pattern: '[0-9]+', title: 'A whole number'};
export const NUMBER_LIST = {pattern: ' *[0-9]+( *, *[0-9]+)* *', title: 'Numbers, with commas between them'};
export const MOMENT = {type: 'datetime-local', step: 1};

export function field(label, control, hint) {
  return h('label.field', {key: control.props.name}, h('span', label), control, hint && h('small', hint));
}

export function input(name, props) {
  return h('input', {name, autocomplete: 'off', spellcheck: 'false', ...props});
}

export function textArea(name, props) {
  return h('textarea.mono', {name, rows: 3, spellcheck: 'false', ...props});
}

/** The choices are pairs of a value and its label. */
export function select(name, choices, props) {
  return h('select', {name, ...props}, choices.map(([value, label]) => h('option', {key: value, value}, label)));
}

export function checkbox(name, label, props) {
  return h('label.check', h('input', {type: 'checkbox', name, ...props}), label);
}

export const row = (...fields) => h('div.field-row', fields);
export const valuesOf = form => Object.fromEntries(new FormData(form));

// A field left empty is undefined, which JSON leaves out.
export const numberIn = text => (text ? Number(text) : undefined);
export const numbersIn = text => (text?.trim() ? text.split(',').map(Number) : undefined);
export const momentIn = text => (text ? new Date(text).getTime() : undefined);
