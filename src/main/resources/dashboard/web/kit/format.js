// Figures as text. One that is not known is a dash, never a zero.

export const UNKNOWN = '–';

const known = format => value => (value == null ? UNKNOWN : format(value));
const whole = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});
const rounded = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 3});
const compact = new Intl.NumberFormat('en-US', {notation: 'compact', maximumSignificantDigits: 3});
const threeDigits = value => (value >= 100 ? whole : rounded).format(value < 1 ? Number(value.toFixed(2)) : value);
const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

export const count = known(value => whole.format(value));
export const short = known(value => (value < 10_000 ? threeDigits(value) : compact.format(value)));
export const rate = known(value => `${short(value)}/s`);
export const signed = known(value => (value > 0 ? '+' : value < 0 ? '−' : '') + count(Math.abs(value)));
export const millis = known(ms => (ms < 1000 ? `${threeDigits(ms)} ms` : `${threeDigits(ms / 1000)} s`));
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

export const bytes = known(value => {
  const unit = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), BYTE_UNITS.length - 1);
  return `${unit === 0 ? count(value) : threeDigits(value / 1024 ** unit)} ${BYTE_UNITS[unit]}`;
});
export const byteRate = known(value => `${bytes(value)}/s`);

export const duration = known(exactSeconds => {
  const seconds = Math.max(0, Math.round(exactSeconds));
  const both = (large, largeUnit, small, smallUnit) => `${large} ${largeUnit}${small ? ` ${small} ${smallUnit}` : ''}`;
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes === 0) return `${seconds} s`;
  if (hours === 0) return both(minutes, 'min', minutes < 10 && seconds % 60, 's');
  if (hours < 24) return both(hours, 'h', minutes % 60, 'min');
  return both(count(Math.floor(hours / 24)), 'd', hours % 24, 'h');
});

let brokerAheadMs = 0;

/** Ages are measured by the broker's clock, since this machine's may be wrong. */
export function setBrokerClock(brokerMs, ownMs) {
  brokerAheadMs = brokerMs - ownMs;
}

export const age = known(timeMs => duration((Date.now() + brokerAheadMs - timeMs) / 1000));
export const ago = known(timeMs => `${age(timeMs)} ago`);

/** 2026-03-01 14:02:11.250, in this machine's time zone. A producer may send a timestamp that no calendar holds. */
export const instant = known(timeMs => {
  const local = new Date(timeMs - new Date(timeMs).getTimezoneOffset() * 60_000);
  return Number.isNaN(local.getTime()) ? String(timeMs) : local.toISOString().replace('T', ' ').replace('Z', '');
});
export const dateTime = known(timeMs => instant(timeMs).replace(/\.\d+$/, ''));
export const clock = known(timeMs => dateTime(timeMs).slice(-8));

/** 0–3, 7, 9–10 */
export function ranges(numbers) {
  const runs = [];
  for (const number of [...numbers].sort((a, b) => a - b)) {
    if (runs.at(-1)?.[1] === number - 1) runs.at(-1)[1] = number;
    else runs.push([number, number]);
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}–${last}`)).join(', ');
}

/** broker 1; brokers 1, 2 and 3 */
export function brokerList(ids) {
  return ids.length === 1 ? `broker ${ids[0]}` : `brokers ${ids.slice(0, -1).join(', ')} and ${ids.at(-1)}`;
}
