// Elements, numbers and tables. Users' text only ever becomes a text node or an attribute's value.
const report = JSON.parse(document.getElementById("data").textContent);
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

function chooser(label, options, onChoice) {
    const change = (event) => onChoice(event.target.selectedIndex);
    return html(
        "select",
        { "aria-label": label, change },
        options.map((text) => html("option", {}, text)),
    );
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
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);

function cell(column, row, most) {
    const value = column.value(row);
    if (value === undefined || value === null) return html("td", {});
    const shown = column.show ? column.show(value, row) : typeof value === "number" ? number(value) : value;
    if (column.text) return html("td", { class: "text", title: column.hint?.(row) ?? value }, shown);
    return html("td", column.bar ? { class: "bar", style: `--share: ${(100 * value) / (most || 1)}%` } : {}, shown);
}

// A column is {name, value(row)}, with optional `text` (not a number), `bar`, `help`, show(value, row) and hint(row).
// A click on a heading sorts by it.
function table(columns, rows) {
    const body = html("tbody", {});
    const most = columns.map((column) => column.bar && largest(rows.map(column.value)));
    const lines = rows.map((row) => ({
        row,
        node: html(
            "tr",
            {},
            columns.map((c, i) => cell(c, row, most[i])),
        ),
    }));
    const headings = columns.map((column, i) =>
        html(
            "th",
            { class: column.text && "text", title: column.help },
            button("plain", () => sort(i), column.name),
        ),
    );
    function sort(index) {
        const { value, text } = columns[index];
        const was = headings[index].getAttribute("aria-sort");
        const sign = (was ? was === "descending" : text) ? 1 : -1;
        const order = (a, b) =>
            typeof a === "number" && typeof b === "number"
                ? (a > b) - (a < b)
                : String(a ?? "").localeCompare(b ?? "", "en", { numeric: true });
        headings.forEach((heading) => heading.removeAttribute("aria-sort"));
        headings[index].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
        fill(
            body,
            {},
            lines.sort((a, b) => sign * order(value(a.row), value(b.row))).map((line) => line.node),
        );
    }
    fill(
        body,
        {},
        lines.map((line) => line.node),
    );
    return html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, headings)), body));
}

const field = (name, key, more) => ({ name, value: (row) => row[key], ...more });

function tile(title, value, detail, alarm) {
    return html("div", { class: alarm ? "card alarm" : "card" }, dim(title), html("b", {}, value), dim(detail));
}
