// Plots over frames, which zoom together. A long run is thinned to each bucket's lowest and highest frames, so every
// plotted point is a real frame's value and no spike is lost.
const BUCKETS = 250;
const timelines = {
    charts: [],
    frames: [],
    stretches: [],
    marks: [], // each once
    warmupEnd: null,
    range: null, // null for the whole run
    chosen: null,
    pointed: null,
};

// The first index whose value is at least `wanted`.
function lowerBound(sorted, wanted) {
    let [low, high] = [0, sorted.length];
    while (low < high) {
        const middle = (low + high) >> 1;
        if (sorted[middle] < wanted) low = middle + 1;
        else high = middle;
    }
    return low;
}

function rowsToPlot(columns, first, end) {
    const rows = new Set(first < end ? [first, end - 1] : []);
    const size = Math.ceil((end - first) / BUCKETS);
    for (let start = first; start < end; start += size) {
        for (const values of columns) {
            let [lowest, highest] = [start, start];
            for (let row = start; row < Math.min(start + size, end); row++) {
                if (values[row] < values[lowest] || Number.isNaN(values[lowest])) lowest = row;
                if (values[row] > values[highest] || Number.isNaN(values[highest])) highest = row;
            }
            rows.add(lowest).add(highest);
        }
    }
    return rows;
}

function addColumns(columns) {
    const total = new Float64Array(timelines.frames.length);
    for (const values of columns) for (let row = 0; row < total.length; row++) total[row] += values[row];
    return total;
}

// dygraphs stacks from the last series up.
const drawingOrder = (chart) => (chart.stacked ? [...chart.series].reverse() : chart.series);

// The higher `dashed`, the wider the gaps, through which equal series below it show.
const dashesOf = ({ dashed }) => (dashed ? [5, 3 * dashed] : null);

function plottedRows(chart) {
    const { frames, range } = timelines;
    const first = range ? Math.max(lowerBound(frames, range[0]) - 1, 0) : 0;
    const end = range ? Math.min(lowerBound(frames, range[1]) + 1, frames.length) : frames.length;
    const shown = chart.series.filter((series) => !series.hidden).map((series) => series.values);
    const order = drawingOrder(chart);
    const columns = chart.stacked ? [...shown, addColumns(shown)] : shown;
    const split = Math.min(Math.max(lowerBound(frames, timelines.warmupEnd ?? 0), first), end);
    const kept = [0, ...rowsToPlot(columns, first, split), ...rowsToPlot(columns, split, end), frames.length - 1];
    const rows = [...new Set(kept)]
        .sort((a, b) => a - b)
        .map((row) => [frames[row], ...order.map((series) => series.values[row])]);
    // A frame's value holds until the next frame starts.
    const last = rows.at(-1);
    return [...rows, [last[0] + 1, ...last.slice(1)]];
}

function drawMarks(context, area, graph) {
    const x = (frame) => graph.toDomXCoord(frame);
    context.save();
    context.font = "12px system-ui, sans-serif";
    context.fillStyle = themed("shade");
    if (timelines.warmupEnd !== null)
        context.fillRect(area.x, area.y, Math.max(x(timelines.warmupEnd) - area.x, 0), area.h);
    context.fillStyle = themed("dim");
    for (const stretch of timelines.stretches) {
        const left = Math.max(x(stretch.first_frame), area.x);
        const room = Math.min(x(stretch.last_frame + 1), area.x + area.w) - left;
        if (room < 3 || !stretch.mark) continue;
        context.globalAlpha = 0.5;
        if (left > area.x) context.fillRect(Math.round(left), area.y, 1, area.h);
        context.globalAlpha = 1;
        const fits = (text) => context.measureText(text).width <= room - 8;
        if (room > 12) context.fillText(shortened(stretch.mark, timelines.marks, fits), left + 4, area.y + 10);
    }
    context.restore();
}

// Frames are whole numbers, and so are most counters.
function wholeTicks(...parameters) {
    return Dygraph.numericLinearTicks(...parameters).filter((tick) => Number.isInteger(tick.v));
}

// No grid line runs through the marks' labels.
const belowLabels =
    (ticker) =>
    (low, high, ...rest) =>
        ticker(low, high, ...rest).filter((tick) => tick.v < high - 0.1 * (high - low));

function drawChart(chart) {
    const order = drawingOrder(chart);
    const file = plottedRows(chart);
    const fractional = file.some((row) => row.some((value) => value % 1));
    const labels = order.map((_, i) => `s${i}`);
    const options = {
        labels: ["frame", ...labels],
        series: Object.fromEntries(
            order.map((series, i) => [
                labels[i],
                { color: themed(series.colour), strokePattern: dashesOf(series) },
            ]),
        ),
        visibility: order.map((series) => !series.hidden),
        dateWindow: shownRange(),
        stackedGraph: Boolean(chart.stacked),
        fillGraph: Boolean(chart.stacked || chart.filled),
        fillAlpha: chart.stacked ? 0.9 : 0.2,
        // A spike narrower than a pixel shows only by its outline. Hairlines are far faster to draw.
        strokeWidth: chart.stacked || file.length > BUCKETS ? 1 : 1.5,
        stepPlot: true,
        includeZero: true,
        legend: "never",
        highlightCircleSize: 0,
        interactionModel: {},
        gridLineColor: themed("line"),
        gridLineWidth: 1,
        axisLineColor: themed("dim"),
        axes: {
            x: { drawGrid: false, ticker: wholeTicks, axisLabelFormatter: String, pixelsPerLabel: 70 },
            y: {
                ticker: belowLabels(fractional ? Dygraph.numericLinearTicks : wholeTicks),
                axisLabelFormatter: (value) => compact(value),
                axisLabelWidth: 44,
                pixelsPerLabel: 26,
                valueRange: chartRange(chart, file),
            },
        },
        underlayCallback: drawMarks,
        drawCallback: () => chart.graph && placeMarker(chart),
    };
    if (chart.graph) chart.graph.updateOptions({ ...options, file });
    else chart.graph = new Dygraph(chart.canvas, file, options);
}

// With headroom for the marks' labels.
function chartRange(chart, rows) {
    const [first, end] = measuredRange();
    const order = drawingOrder(chart);
    let [low, high] = [0, 0];
    for (const row of rows.filter(([frame]) => frame >= first && frame < end)) {
        const values = row.slice(1).filter((value, i) => !order[i].hidden && !Number.isNaN(value));
        low = Math.min(low, ...values);
        high = Math.max(high, ...(chart.stacked ? [sum(values)] : values));
    }
    const span = high - low || 1;
    return [low < 0 ? low - 0.05 * span : 0, low + 1.15 * span];
}

function setSeries(chart, list) {
    chart.series = list;
    chart.legend.replaceChildren(
        ...list.map((series) => {
            series.figure = html("b", {});
            const toggle = () => {
                series.hidden = !series.hidden;
                item.setAttribute("aria-pressed", !series.hidden);
                drawChart(chart);
            };
            const item = button("plain", toggle, swatch(`var(--${series.colour})`), series.name, series.figure);
            return fill(item, { title: series.help, "aria-pressed": !series.hidden }, []);
        }),
    );
}

// A series is {name, colour, values}, with optional `help`, `dashed` and `warmupEnd`; `values` has one for each frame.
function timeline(title, series, options) {
    const band = (kind) => html("div", { class: `band ${kind}`, hidden: "" });
    const chart = {
        ...options,
        title,
        legend: html("div", { class: "legend" }),
        canvas: html("div", { class: "canvas" }),
        marker: band("marker"),
        selection: band("selection"),
    };
    chart.plot = html(
        "div",
        {
            class: "plot",
            tabindex: 0,
            role: "application",
            "aria-label": title,
            keydown: pressKey,
            ...pointerHandlers(chart),
        },
        chart.canvas,
        chart.marker,
        chart.selection,
    );
    setSeries(chart, series);
    timelines.charts.push(chart);
    const save = saveButton(() => ({
        title: [title, chart.picked].filter(Boolean).join(" "),
        keys: chart.series.filter((s) => !s.hidden),
        draw: (size) => timelineFigure(chart, size),
    }));
    chart.card = card([save, title, " ", chart.chooser], chart.plot, chart.legend);
    return chart;
}

// A plot of whichever counter the reader picks. seriesOf(name) gives its series.
function pickedTimeline(title, names, seriesOf, options) {
    const pick = (index) => {
        chart.picked = names[index];
        setSeries(chart, seriesOf(chart.picked));
        chart.graph.destroy();
        chart.graph = null;
        drawChart(chart);
        showValues();
    };
    const choice = { picked: names[0], chooser: chooser(title, names, pick) };
    const chart = timeline(title, seriesOf(names[0]), { ...options, ...choice });
    return chart;
}

function timelineSection(charts) {
    timelines.reset = button("", () => zoomTo(null), "Reset zoom");
    timelines.clear = button("", () => chooseFrame(null), "Clear frame");
    timelines.place = html("span", { class: "place", role: "status" });
    addEventListener("keydown", (event) => event.key === "Escape" && chooseFrame(null));
    const { reset, clear, place } = timelines;
    timelines.node = html(
        "section",
        { class: "timelines" },
        html("div", { class: "toolbar" }, html("h2", {}, "Timelines"), reset, clear, place),
        dim(
            "Drag to zoom, click to choose a frame, and click a legend to hide its series.",
            html("span", { class: "keys" }, " Keys: ← → choose, + − 0 zoom, Esc clears."),
            timelines.warmupEnd !== null && " The warm-up is shaded.",
        ),
        grid(charts.filter(Boolean).map((chart) => chart.card)),
    );
    return timelines.node;
}
