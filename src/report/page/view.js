// What the timelines show: a range of frames, and the frame that is chosen or pointed at.
const FRAMES_AROUND = 20;
const FEWEST_FRAMES = 4;

// A range is [first, end), in whole frames.
const wholeRun = () => [timelines.frames[0], timelines.frames.at(-1) + 1];
const shownRange = () => timelines.range ?? wholeRun();
const markedFrame = () => timelines.chosen ?? timelines.pointed;
// A frame's values hold until the next frame starts.
const rowAt = (frame) => Math.max(lowerBound(timelines.frames, Math.floor(frame) + 1) - 1, 0);
const markAt = (frame) => timelines.stretches.find((s) => s.first_frame <= frame && frame <= s.last_frame)?.mark;

// The warm-up would dwarf the rest, so it counts only when nothing else is shown.
function measuredRange(warmupEnd = timelines.warmupEnd) {
    const [first, end] = shownRange();
    return [warmupEnd !== null && warmupEnd < end ? Math.max(first, warmupEnd) : first, end];
}

function meanShown(series) {
    const [first, end] = measuredRange(series.warmupEnd).map((frame) => lowerBound(timelines.frames, frame));
    let [total, count] = [0, 0];
    for (let row = first; row < end; row++) {
        if (Number.isNaN(series.values[row])) continue;
        total += series.values[row];
        count++;
    }
    return total / count;
}

function legendsCaption() {
    const frame = markedFrame();
    if (frame === null) {
        const [first, end] = measuredRange();
        return `Means of frames ${first}–${end - 1}`;
    }
    const mark = markAt(frame);
    return `Frame ${frame}${mark ? ` · ${abbreviated(mark, timelines.marks)}` : ""}`;
}

function showValues() {
    const frame = markedFrame();
    timelines.place.textContent = legendsCaption();
    timelines.reset.setAttribute("aria-disabled", String(!timelines.range));
    timelines.clear.setAttribute("aria-disabled", String(timelines.chosen === null));
    for (const chart of timelines.charts) {
        placeMarker(chart);
        for (const series of chart.series) {
            const value = frame === null ? meanShown(series) : series.values[rowAt(frame)];
            series.figure.textContent = Number.isNaN(value) ? "–" : number(value);
        }
    }
}

// Lays one of a chart's bands over a range, or hides it for null.
function placeBand(chart, band, range) {
    const [first, end] = shownRange();
    band.hidden = !range || range[1] <= first || range[0] >= end;
    if (band.hidden) return;
    const [left, right] = range.map((frame) => chart.graph.toDomXCoord(clamp(frame, first, end)));
    Object.assign(band.style, {
        left: `${left}px`,
        width: `${right - left}px`,
        height: `${chart.graph.getArea().h}px`,
    });
}

function placeMarker(chart) {
    const frame = markedFrame();
    chart.marker.classList.toggle("chosen", timelines.chosen !== null);
    placeBand(chart, chart.marker, frame === null ? null : [frame, frame + 1]);
}

function zoomTo(range) {
    const [first, end] = wholeRun();
    timelines.range = range && (range[0] > first || range[1] < end) ? range : null;
    timelines.charts.forEach(drawChart);
    showValues();
}

// Moves the range into the run where it sticks out.
function zoomToFrames(from, count) {
    const [first, end] = wholeRun();
    const width = Math.min(Math.max(Math.ceil(count), FEWEST_FRAMES), end - first);
    const start = clamp(Math.floor(from), first, end - width);
    zoomTo([start, start + width]);
}

// Null clears the choice. The range follows a frame that lies outside it.
function chooseFrame(frame) {
    const [first, end] = shownRange();
    Object.assign(timelines, { chosen: frame, pointed: null });
    if (frame === null || (frame >= first && frame < end)) showValues();
    else zoomToFrames(frame < first ? frame : frame + 1 - (end - first), end - first);
}

// Where a link leads.
function showRange(range, chosen = null) {
    Object.assign(timelines, { chosen, pointed: null });
    zoomTo(range);
    timelines.charts[0].plot.focus({ preventScroll: true });
    timelines.node.scrollIntoView();
}

// With its neighbours, up to the edge of the warm-up and to any frame that dwarfs(frame) it.
function showFrame(frame, dwarfs = (_other) => false) {
    const [first, end] = wholeRun();
    const warms = (other) => other < (timelines.warmupEnd ?? first);
    const belongs = (other) =>
        other >= first &&
        other < end &&
        Math.abs(other - frame) <= FRAMES_AROUND &&
        warms(other) === warms(frame) &&
        !dwarfs(other);
    let [low, high] = [frame, frame + 1];
    while (belongs(low - 1)) low--;
    while (belongs(high)) high++;
    showRange([low, high], frame);
}
