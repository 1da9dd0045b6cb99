// Plots over frames, which zoom together. A long run is thinned to each bucket's lowest and highest frames, so every
// plotted point is a real frame's value and no spike is lost.
const BUCKETS = 250;
const timelines = { charts: [], frames: [], stretches: [], warmupEnd: null, range: null };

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
    context.font = "11px system-ui, sans-serif";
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
        let label = stretch.mark.slice(0, 60);
        while (label.length > 1 && context.measureText(label).width > room - 8) label = `${label.slice(0, -2)}…`;
        if (label.length > 3 || label === stretch.mark) context.fillText(label, left + 4, area.y + 10);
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
    const { frames, range } = timelines;
    const file = plottedRows(chart);
    const fractional = file.some((row) => row.some((value) => value % 1));
    const labels = order.map((_, i) => `s${i}`);
    const options = {
        labels: ["frame", ...labels],
        series: Object.fromEntries(
            order.map((series, i) => [
                labels[i],
                { color: themed(series.colour), strokePattern: series.dashed ? [5, 3] : null },
            ]),
        ),
        visibility: order.map((series) => !series.hidden),
        dateWindow: range ?? [frames[0], frames.at(-1) + 1],
        stackedGraph: Boolean(chart.stacked),
        fillGraph: Boolean(chart.stacked || chart.filled),
        fillAlpha: chart.stacked ? 0.9 : 0.2,
        // A spike narrower than a pixel shows only by its outline. Hairlines are far faster to draw.
        strokeWidth: chart.stacked || file.length > BUCKETS ? 1 : 1.5,
        stepPlot: true,
        includeZero: true,
        legend: "never",
        highlightCircleSize: chart.stacked ? 0 : 3,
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
        zoomCallback: (low, high) => zoomTo(high - low >= frames.at(-1) - frames[0] ? null : [low, high]),
    };
    if (chart.graph) chart.graph.updateOptions({ ...options, file });
    else chart.graph = new Dygraph(chart.plot, file, options);
}

// With headroom for the marks' labels. The warm-up would dwarf the rest, so it only counts when zoomed into.
function chartRange(chart, rows) {
    const [first, last] = timelines.range ?? [timelines.warmupEnd ?? -Infinity, Infinity];
    const order = drawingOrder(chart);
    let [low, high] = [0, 0];
    for (const row of rows.filter(([frame]) => frame > first - 1 && frame <= last)) {
        const values = row.slice(1).filter((value, i) => !order[i].hidden && !Number.isNaN(value));
        low = Math.min(low, ...values);
        high = Math.max(high, ...(chart.stacked ? [sum(values)] : values));
    }
    const span = high - low || 1;
    return [low < 0 ? low - 0.05 * span : 0, low + 1.15 * span];
}

function zoomTo(range) {
    timelines.range = range && range[1] - range[0] < 4 ? [range[0], range[0] + 4] : range;
    timelines.reset.disabled = !range;
    timelines.charts.forEach(drawChart);
}

// Without a frame the legends give their means.
function showValues(frame) {
    const { frames, stretches } = timelines;
    const row = frame === null ? null : Math.min(lowerBound(frames, frame), frames.length - 1);
    const mark =
        row !== null && stretches.find((s) => s.first_frame <= frames[row] && frames[row] <= s.last_frame)?.mark;
    timelines.place.textContent =
        row === null ? "Legends show means" : `Frame ${frames[row]}${mark ? ` · ${mark}` : ""}`;
    for (const series of timelines.charts.flatMap((chart) => chart.series)) {
        const value = row === null ? series.mean : series.values[row];
        series.figure.textContent = Number.isNaN(value) ? "–" : number(value);
    }
}

function showFrame(frame) {
    const { frames } = timelines;
    zoomTo([Math.max(frame - 20, frames[0]), Math.min(frame + 21, frames.at(-1) + 1)]);
    showValues(frame);
    timelines.node.scrollIntoView();
}

// Where many frames share a pixel, the pointer snaps to the chart's highest of them.
function pointAt(chart, event) {
    const { frames } = timelines;
    const x = event.clientX - chart.plot.getBoundingClientRect().left;
    const [low, here, high] = [x - 3, x, x + 3].map((at) => Math.floor(chart.graph.toDataXCoord(at)));
    const height = (row) => sum(chart.series.map((series) => (series.hidden ? 0 : Math.abs(series.values[row]) || 0)));
    let best = Math.min(lowerBound(frames, here), frames.length - 1);
    for (let row = lowerBound(frames, low); high - low > 2 && frames[row] <= high; row++)
        if (height(row) > height(best)) best = row;
    showValues(frames[best]);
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

// A series is {name, colour, values, mean}, with optional `help` and `dashed`; `values` has one for each frame.
function timeline(title, series, options = {}) {
    const chart = { ...options, legend: html("div", { class: "legend" }) };
    chart.plot = html("div", {
        class: "plot",
        mousemove: (event) => pointAt(chart, event),
        mouseleave: () => showValues(null),
    });
    setSeries(chart, series);
    timelines.charts.push(chart);
    chart.card = card(title, chart.plot, chart.legend);
    return chart;
}

// A plot of whichever counter the reader picks. seriesOf(name) gives its series.
function pickedTimeline(title, names, seriesOf, options) {
    const pick = (index) => {
        setSeries(chart, seriesOf(names[index]));
        chart.graph.destroy();
        chart.graph = null;
        drawChart(chart);
        showValues(null);
    };
    const chart = timeline([`${title} `, chooser("Counter", names, pick)], seriesOf(names[0]), options);
    return chart;
}

function timelineSection(charts) {
    timelines.reset = button("", () => zoomTo(null), "Reset zoom");
    timelines.place = html("span", { class: "place" });
    const help = html(
        "span",
        { class: "dim" },
        "Drag to zoom; click a legend to hide a series.",
        timelines.warmupEnd !== null && " The warm-up is shaded.",
    );
    const toolbar = html(
        "div",
        { class: "toolbar" },
        html("h2", {}, "Timelines"),
        timelines.reset,
        help,
        timelines.place,
    );
    timelines.node = html("section", {}, toolbar, grid(charts.filter(Boolean).map((chart) => chart.card)));
    return timelines.node;
}
