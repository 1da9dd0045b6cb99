// What the tests' scripts may use in a page. It is loaded before the page's own script.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const rows = (node) => all("tbody tr", node).map((row) => [...row.cells].map((each) => each.textContent));
const part = (title) => all("section").find((node) => node.querySelector("h2").textContent.startsWith(title));
const labelled = (text, within = document) => all("button", within).find((node) => node.textContent === text);
const painted = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
const box = (node) => node.getBoundingClientRect();

let expectedEvent;
function expectEvent(type) {
    expectedEvent = new Promise((done) => addEventListener(type, () => done(true), { once: true }));
}

// Scrolling reaches the page's thread some frames late.
async function eventually(condition) {
    for (let tries = 0; tries < 300 && !condition(); tries++) await painted();
    return condition();
}

// Scrolls an element into view and gives its middle.
async function reach(place) {
    if (!(place instanceof Element)) return place;
    place.scrollIntoView({ block: "center", inline: "nearest" });
    await painted();
    const { x, y, width, height } = box(place);
    return { x: x + width / 2, y: y + height / 2 };
}

const chartOf = (counter) => timelines.charts.find((chart) => chart.series.some((s) => s.counter === counter));
const costChart = () => chartOf("work.cost");
const costLegend = () => costChart().legend.querySelector("b").textContent;
const shownFrames = () => costChart().graph.xAxisRange().join(":");

async function onCostPlot(frame) {
    const { plot, graph } = costChart();
    const { y } = await reach(plot);
    return { x: box(plot).left + graph.toDomXCoord(frame), y };
}

// The frame under the middle of each plot's mark.
const markedFrames = () =>
    timelines.charts.flatMap(({ plot, graph }) =>
        all(".chosen:not([hidden])", plot).map((band) =>
            Math.floor(graph.toDataXCoord(box(band).left + box(band).width / 2 - box(plot).left)),
        ),
    );

function plotted(counter) {
    const chart = chartOf(counter);
    const column = drawingOrder(chart).findIndex((series) => series.counter === counter) + 1;
    const point = (_, row) => [chart.graph.getValue(row, 0), chart.graph.getValue(row, column)];
    return Array.from({ length: chart.graph.numRows() - 1 }, point);
}

// The texts that drawing paints on canvases.
function textsPainted(draw) {
    const texts = new Set();
    const { prototype } = CanvasRenderingContext2D;
    const { fillText } = prototype;
    prototype.fillText = (text) => void texts.add(text);
    draw();
    prototype.fillText = fillText;
    return [...texts];
}

// The colours that are topmost somewhere along a plot's lines.
function coloursOnTop(plot) {
    const lines = all("line, polyline", plot).filter((line) => !/--line/.test(line.getAttribute("style") ?? "--line"));
    const seen = lines.flatMap((line) =>
        Array.from({ length: 100 }, (_, i) => {
            const { x, y } = line.getPointAtLength((line.getTotalLength() * (i + 50)) / 200);
            const top = lines.filter((other) => other.isPointInStroke(new DOMPoint(x, y))).at(-1);
            return top && getComputedStyle(top).stroke;
        }),
    );
    return [...new Set(seen)].filter(Boolean);
}

async function onMap(column, row) {
    const [map] = all(".map");
    await reach(map);
    const { x, y } = new DOMPoint(column + 0.5, row + 0.5).matrixTransform(map.getScreenCTM());
    return { x, y };
}

const markedCell = () => ["x", "y"].map((name) => all(".map .cell")[0].getAttribute(name)).join();

function columnSum(title, heading) {
    const titled = all(".card").find((node) => node.querySelector("h3")?.textContent === title);
    const column = all("th", titled).findIndex((node) => node.textContent === heading);
    return sum(rows(titled).map((row) => Number(row[column].replaceAll(",", ""))));
}
