// Axes in SVG, and saving a plot as a file that stands alone.
const MARGIN = { left: 58, right: 24, top: 14, bottom: 42 };
const SAVED = { width: 720, height: 330, line: 20 };

const svg = (tag, attributes, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const svgText = (anchor, at, content) =>
    svg("text", { "text-anchor": anchor, style: "fill: var(--dim)", ...at }, content);

// Round steps that cover both.
function roundTicks(low, high) {
    const span = high - low || 1;
    const power = 10 ** Math.floor(Math.log10(span / 5));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power * 5 >= span);
    const first = Math.floor(low / step);
    return Array.from({ length: Math.ceil((low + span) / step) - first + 1 }, (_, i) => (first + i) * step);
}

// From values to pixels.
const linear = (low, high, from, to) => (value) => from + ((value - low) / (high - low)) * (to - from);
const acrossPlot = (low, high, { width }) => linear(low, high, MARGIN.left, width - MARGIN.right);
const upPlot = (low, high, { height }) => linear(low, high, height - MARGIN.bottom, MARGIN.top);

// An axis is {title, ticks, at(value), show(value)}.
function figure({ width, height }, x, y, ...content) {
    const { left, right, top, bottom } = MARGIN;
    const rule = (at) => svg("line", { style: "stroke: var(--line)", x1: left, x2: width - right, y1: at, y2: at });
    return svg(
        "svg",
        { width, height, role: "img", "aria-label": [y.title, x.title].filter(Boolean).join(" against ") },
        y.ticks.map((value) => [rule(y.at(value)), svgText("end", { x: left - 6, y: y.at(value) + 4 }, y.show(value))]),
        x.ticks.map((value) => svgText("middle", { x: x.at(value), y: height - bottom + 17 }, x.show(value))),
        svgText("middle", { x: (left + width - right) / 2, y: height - 5 }, x.title),
        svgText("middle", { transform: `translate(12 ${(top + height - bottom) / 2}) rotate(-90)` }, y.title),
        content,
    );
}

// Keys are {name, colour}.
function svgFile(title, plot, keys) {
    const { width, height, line } = SAVED;
    const names = keys.map((key) => key.name);
    const legend = keys.map(({ name, colour }, i) => {
        const [x, y] = [MARGIN.left, height + (i + 2.5) * line];
        return [
            svg("rect", { x, y: y - 9, width: 10, height: 10, style: `fill: var(--${colour})` }),
            svgText("start", { x: x + 16, y }, shortened(name, names, (text) => text.length <= 90) || name),
        ];
    });
    const size = { width, height: height + (keys.length + 2.5) * line };
    const root = svg(
        "svg",
        { ...size, viewBox: `0 0 ${width} ${size.height}`, "font-family": "sans-serif", "font-size": 12 },
        svg("rect", { ...size, style: "fill: var(--card)" }),
        svg("text", { x: 12, y: line, "font-size": 14, "font-weight": "bold", style: "fill: var(--text)" }, title),
        fill(plot, { y: 1.5 * line }, []),
        legend,
    );
    for (const node of root.querySelectorAll("[style]"))
        node.setAttribute(
            "style",
            node.getAttribute("style").replace(/var\(--(\w+)\)/g, (_, name) => themed(name)),
        );
    // XML has no way to write these.
    return new XMLSerializer().serializeToString(root).replace(/[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g, "\ufffd");
}

// contents() gives {title, keys, draw(size)}.
function saveButton(contents) {
    function save() {
        const { title, keys, draw } = contents();
        const href = `data:image/svg+xml,${encodeURIComponent(svgFile(title, draw(SAVED), keys))}`;
        html("a", { href, download: `${title.toLowerCase().match(/\w+/g).join("-")}.svg` }).click();
    }
    return button("plain link save", save, "Save SVG");
}
