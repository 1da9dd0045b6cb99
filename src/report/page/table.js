// Tables that sort, and whose first columns stay in view while the rest scroll.
const PINNED_SHARE = 0.6;

function cell(column, row, most) {
    const value = column.value(row);
    if (value === undefined || value === null) return html("td", {});
    const shown = column.show ? column.show(value, row) : typeof value === "number" ? number(value) : value;
    if (column.text || typeof value === "string")
        return html("td", { class: column.text && "text", title: column.hint?.(row) }, html("div", {}, shown));
    return html("td", column.bar ? { class: "bar", style: `--share: ${(100 * value) / (most || 1)}%` } : {}, shown);
}

// A setting's name may break between its words.
const breakable = (name) => name.split(/(?=[A-Z][a-z])/).map((word, i) => [i > 0 && html("wbr", {}), word]);

// Pins the first column, and those after it that ask for it and leave room for the rest.
function pinColumns(scroller, columns) {
    const { rows } = scroller.firstChild;
    const widths = [...rows[0].cells].map((heading) => heading.getBoundingClientRect().width);
    let left = 0;
    for (const [i, column] of columns.entries()) {
        if (i > 0 && !column.pinned) break;
        const fits = i === 0 || left + widths[i] <= PINNED_SHARE * scroller.clientWidth;
        for (const { cells } of rows) {
            cells[i].classList.toggle("pinned", fits);
            cells[i].style.left = fits ? `${left}px` : "";
        }
        left += widths[i];
    }
}

// A column is {name, value(row)}, with optional `text` (not a number), `bar`, `pinned`, `help`, show(value, row) and
// hint(row). A click on a heading sorts by it.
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
            button("plain", () => sort(i), breakable(column.name)),
        ),
    );
    function sort(index) {
        const { value, text } = columns[index];
        const was = headings[index].getAttribute("aria-sort");
        const sign = (was ? was === "descending" : text) ? 1 : -1;
        const order = (a, b) =>
            typeof a === "number" && typeof b === "number"
                ? Number(a > b) - Number(a < b)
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
    const head = html("thead", {}, html("tr", {}, headings));
    const scroller = html("div", { class: "scroll" }, html("table", {}, head, body));
    const observer = new ResizeObserver(() => pinColumns(scroller, columns));
    for (const node of [scroller, headings[0]]) observer.observe(node);
    return scroller;
}

const field = (name, key, more) => ({ name, value: (row) => row[key], ...more });
