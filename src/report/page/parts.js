// Elements and numbers. Users' text only ever becomes a text node or an attribute's value.
const report = JSON.parse(document.getElementById("data").textContent);
const COST_UNIT = "ns of an H100";
const PALETTE = ["blue", "orange", "green", "red", "sky", "pink", "yellow", "grey"];

function fill(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function") node.addEventListener(name, value);
        else if (value !== undefined) node.setAttribute(name, value);
    }
    for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child || "0");
    return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const dim = (...children) => html("p", { class: "dim" }, children);
const card = (title, ...children) => html("div", { class: "card" }, title && html("h3", {}, title), children);
const grid = (...children) => html("div", { class: "grid" }, children);
const note = (text) => html("p", { class: "card note" }, text);
const section = (title, ...children) => html("section", {}, html("h2", {}, title), children);
const folded = (title, ...children) => html("details", {}, html("summary", {}, title), children);
const swatch = (colour) => html("span", { class: "swatch", style: `background: ${colour}` });
const button = (kind, click, ...children) => html("button", { class: kind, click }, children);
const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

// The choice is kept in the history, and the browser's own restoring is off: it would set the list but tell nobody.
function chooser(label, options, onChoice) {
    function choose(index) {
        select.selectedIndex = index;
        onChoice(index);
    }
    function change() {
        choose(select.selectedIndex);
        history.replaceState({ ...history.state, [label]: options[select.selectedIndex] }, "");
    }
    const select = html(
        "select",
        { "aria-label": label, autocomplete: "off", change },
        options.map((text) => html("option", { title: text }, abbreviated(text, options))),
    );
    const remembered = options.indexOf(history.state?.[label]);
    if (remembered > 0) queueMicrotask(() => choose(remembered));
    return select;
}

// Findings quote ids in backticks.
const prose = (text) =>
    text
        .split(/`([^`]+)`/)
        .map((part, i) => (i % 2 ? html("code", {}, part) : part.replace(/(\d) (m|MiB)\b/g, "$1\u00a0$2")));

const numberFormat = (options) => new Intl.NumberFormat("en-US", options).format;
const whole = numberFormat({ maximumFractionDigits: 0 });
const precise = numberFormat({ maximumSignificantDigits: 3 });
const compact = numberFormat({ notation: "compact", maximumSignificantDigits: 4 });
const percent = numberFormat({ style: "percent", maximumFractionDigits: 1 });
const signedPercent = numberFormat({ style: "percent", maximumSignificantDigits: 3, signDisplay: "exceptZero" });
const number = (value) => (Math.abs(value) >= 100 ? whole(value) : precise(value));
const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const shortName = (setting) => setting.replace(/^r\.Shadow\.Virtual\./, "");
const sum = (values) => values.reduce((total, value) => total + value, 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);

function tile(title, value, detail, alarm) {
    return html("div", { class: alarm ? "card alarm" : "card" }, dim(title), html("b", {}, value), dim(detail));
}
