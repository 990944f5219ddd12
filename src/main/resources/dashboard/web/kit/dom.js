// Views describe elements with `h`, and `patch` makes the page match. Nothing here parses markup, so data can only
// ever become text. Elements that stay are left in place, which keeps focus, selection and scroll positions.

const SVG = 'http://www.w3.org/2000/svg';
const TEXT = '#text';
const PROPERTIES = new Set(['value', 'checked', 'model']);

class Description {
  constructor(selector, props, children) {
    this.selector = selector;
    this.props = props;
    this.children = children;
  }
}

/**
 * Describes an element: `h('a.button.primary', {href}, 'text', [more])`. The props may be left out. Siblings are
 * matched by their `key`, or else by position, and a child that is null or false holds its position open.
 */
export function h(selector, ...rest) {
  const props = rest[0]?.constructor === Object ? rest.shift() : {};
  return new Description(selector, props, rest);
}

const drawn = new WeakMap();

export function patch(parent, children) {
  const wanted = flatten(children, '', new Map());
  const existing = new Map();
  for (const node of [...parent.childNodes]) {
    const last = drawn.get(node);
    if (!last) continue; // Someone else's, such as a chart's canvas.
    if (wanted.get(last.key)?.selector === last.selector) existing.set(last.key, node);
    else node.remove();
  }
  let next = parent.firstChild;
  for (const [key, description] of wanted) {
    const node = existing.get(key) ?? create(description.selector, parent);
    update(node, description);
    drawn.set(node, {key, selector: description.selector, props: description.props});
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function flatten(children, position, into) {
  children.forEach((child, index) => {
    const here = `${position}.${index}`;
    if (child == null || child === false) return;
    if (Array.isArray(child)) flatten(child, here, into);
    else if (child instanceof Description) into.set('key' in child.props ? `${position}=${child.props.key}` : here, child);
    else into.set(here, new Description(TEXT, {text: String(child)}, []));
  });
  return into;
}

function create(selector, parent) {
  if (selector === TEXT) return document.createTextNode('');
  const [tag] = selector.split('.');
  return tag === 'svg' || parent.namespaceURI === SVG ? document.createElementNS(SVG, tag) : document.createElement(tag);
}

function update(node, {selector, props, children}) {
  if (selector === TEXT) {
    if (node.data !== props.text) node.data = props.text;
    return;
  }
  patch(node, children); // First, since a <select> takes no value before it has its options.
  const last = drawn.get(node)?.props ?? {};
  for (const name of Object.keys({...last, ...props})) {
    if (name !== 'key' && name !== 'class' && props[name] !== last[name]) set(node, name, props[name]);
  }
  const classes = [...selector.split('.').slice(1), props.class].filter(Boolean).join(' ');
  if (classes !== (node.getAttribute('class') ?? '')) node.setAttribute('class', classes);
}

function set(node, name, value) {
  if (name.startsWith('on')) node[name] = value ?? null;
  else if (name.startsWith('--')) node.style.setProperty(name, value); // The policy forbids style attributes.
  else if (name === 'value' && node === document.activeElement && node.matches('input')) return; // Being typed in.
  else if (PROPERTIES.has(name)) node[name] = value ?? '';
  else if (value == null || value === false) node.removeAttribute(name);
  else node.setAttribute(name, value === true ? '' : value);
}
