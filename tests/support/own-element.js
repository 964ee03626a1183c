// Whether the view that got a tap is the one that a line of the agent's screen stands for.

/** @typedef {{ref: number, role: string, label: string, id: string, x: number, y: number, line: string}} Target */
/** @typedef {{attributes: Record<string, string>, bounds: number[], parent?: View, children: View[]}} View */

const TARGET =
  /^\[(\d+)\] (button|link|tab|input|switch|checkbox|slider)(?: ("(?:[^"\\]|\\.)*")| id:(\S+))?.* @(\d+),(\d+)$/;
/** @type {Record<string, string>} */
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/**
 * The targets of a screen that was read with `positions`, each with its point in the phone's pixels.
 * @param {string} screen
 * @param {{width: number, height: number}} phone
 * @returns {Target[]}
 */
export function targetsOf(screen, phone) {
  const [width, height] = (/^app: .* (\d+)x(\d+)/m.exec(screen) ?? []).slice(1).map(Number);
  return screen.split("\n").flatMap((line) => {
    const [, ref, role, quoted = '""', id = "", across, down] = TARGET.exec(line) ?? [];
    if (!ref) return [];
    const label = quoted.slice(1, -1).replace(/\\(?:u\{(\w+)\}|u(\w{4})|(.))/g, (_, long, short, letter) => {
      return letter ? letter.replace(/[nrt]/, " ") : String.fromCodePoint(parseInt(long ?? short, 16));
    });
    const [x, y] = [((+across + 0.5) * phone.width) / width, ((+down + 0.5) * phone.height) / height];
    return [{ ref: Number(ref), role, label, id, x, y, line }];
  });
}

/**
 * The views of a uiautomator dump, in its order.
 * @param {string} xml
 */
export function viewsOf(xml) {
  /** @type {View[][]} */
  const [views, open] = [[], []];
  for (const [tag, inside, empty] of xml.matchAll(/<node((?:\s+[\w-]+=(?:"[^"]*"|'[^']*'))*)\s*(\/?)>|<\/node>/g)) {
    if (tag === "</node>") {
      open.pop();
      continue;
    }
    const pairs = [...inside.matchAll(/([\w-]+)=(["'])([^]*?)\2/g)].map(([, name, , value]) => [
      name,
      value.replace(/&(#?)(\w+);/g, (_, numeric, code) =>
        numeric ? String.fromCodePoint(+`0${code}`) : ENTITIES[code],
      ),
    ]);
    const attributes = Object.fromEntries(pairs);
    const view = {
      attributes,
      bounds: attributes.bounds.match(/-?\d+/g).map(Number),
      parent: open.at(-1),
      children: [],
    };
    view.parent?.children.push(view);
    views.push(view);
    if (!empty) open.push(view);
  }
  return views;
}

/** Without what a listing may add or tidy away. @param {string} text */
const bare = (text) => text.replace(/[\s,\p{C}\p{Default_Ignorable_Code_Point}]/gu, "");

/** @param {View} view */
const wordsOf = ({ attributes }) =>
  ["text", "content-desc", "hint"].map((name) => bare(attributes[name] ?? "")).filter(Boolean);

/** @param {View} view */
const isPressable = ({ attributes }) =>
  attributes.clickable === "true" ||
  attributes["long-clickable"] === "true" ||
  /EditText|SeekBar/.test(attributes.class);

/**
 * The view, and what is inside it but not inside something else to press.
 * @param {View} view
 * @returns {View[]}
 */
const withPassive = (view) => [view, ...view.children.filter((child) => !isPressable(child)).flatMap(withPassive)];

/**
 * @param {View} view
 * @param {{x: number, y: number}} point
 */
const holds = ({ bounds: [left, top, right, bottom] }, { x, y }, slack = 0) =>
  x >= left - slack && x < right + slack && y >= top - slack && y < bottom + slack;

/**
 * @param {View} view
 * @param {Target} target
 */
function answersTo(view, { role, label, id }) {
  if ((role === "input") !== /EditText|AutoCompleteTextView/.test(view.attributes.class)) {
    if (view.attributes.password !== "true") return false;
  }
  const family = withPassive(view);
  if (label) {
    const words = family.flatMap(wordsOf).sort((a, b) => b.length - a.length);
    const wanted = bare(label);
    return (
      words.reduce((rest, word) => rest.replaceAll(word, ""), wanted) === "" || words.some((word) => word === wanted)
    );
  }
  if (id) return family.some(({ attributes }) => attributes["resource-id"].split(":id/").at(-1) === id);
  return (
    !view.attributes["resource-id"] &&
    (role === "input" || !bare(view.attributes.text + view.attributes["content-desc"]))
  );
}

/**
 * The view that `target` stands for, if the tap reached it. One that takes no touch itself, such as the check box of a
 * row, is reached through the view around it.
 * @param {View[]} views
 * @param {Target} target
 * @param {import("./saved-screen.js").Landing} landing
 * @returns {View | undefined}
 */
export function reached(views, target, landing) {
  const taker = landing.node && views[landing.node.number];
  const isWidget = (/** @type {View} */ view) =>
    view.attributes.checkable === "true" || /Button|Switch|CheckBox|Tab/.test(view.attributes.class);
  const passive = (taker ? withPassive(taker) : views).filter((view) => !isPressable(view) && isWidget(view));
  const ROUNDING = 3;
  return [...(taker && isPressable(taker) ? [taker] : []), ...passive].find(
    (view) => holds(view, landing) && holds(view, target, ROUNDING) && answersTo(view, target),
  );
}
