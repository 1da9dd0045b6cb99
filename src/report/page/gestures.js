// Mouse, touch and keyboard on a timeline. The style leaves upright swipes and pinches to the browser.
const DRAG_PIXELS = 8;

const frameUnder = (chart, clientX) => chart.graph.toDataXCoord(clientX - chart.plot.getBoundingClientRect().left);

// Where many frames share a pixel, the pointer snaps to the chart's highest of them.
function frameNear(chart, clientX) {
    const [first, end] = shownRange();
    const [low, here, high] = [-3, 0, 3].map((by) => rowAt(clamp(frameUnder(chart, clientX + by), first, end - 1)));
    const height = (row) => sum(chart.series.map((series) => (series.hidden ? 0 : Math.abs(series.values[row]) || 0)));
    let best = here;
    for (let row = low; high - low > 2 && row <= high; row++) if (height(row) > height(best)) best = row;
    return timelines.frames[best];
}

function pointAt(frame) {
    if (timelines.pointed === frame) return;
    timelines.pointed = frame;
    showValues();
}

// A link scrolls a plot under the pointer, which does not mean to point until it has moved away.
let lastClick = null;
addEventListener("click", (event) => (lastClick = event), { capture: true });

function isPointing(event) {
    const moved = lastClick && Math.hypot(event.clientX - lastClick.clientX, event.clientY - lastClick.clientY);
    if (moved > 2 * DRAG_PIXELS) lastClick = null;
    return !lastClick && event.pointerType !== "touch";
}

function pointerHandlers(chart) {
    let [pressedAt, dragged, chosenBefore] = [null, false, null];
    function draggedRange(event) {
        const [first, end] = shownRange();
        const [a, b] = [pressedAt, event.clientX].map((x) => Math.round(clamp(frameUnder(chart, x), first, end)));
        return [Math.min(a, b), Math.max(a, b)];
    }
    function release() {
        pressedAt = null;
        placeBand(chart, chart.selection, null);
    }
    return {
        pointerdown(event) {
            if (!event.isPrimary || event.button !== 0) return;
            [pressedAt, dragged] = [event.clientX, false];
            chart.plot.setPointerCapture(event.pointerId);
        },
        pointermove(event) {
            if (isPointing(event)) pointAt(frameNear(chart, event.clientX));
            if (pressedAt === null || !event.isPrimary) return;
            dragged ||= Math.abs(event.clientX - pressedAt) > (event.pointerType === "touch" ? 3 : 1) * DRAG_PIXELS;
            if (dragged) placeBand(chart, chart.selection, draggedRange(event));
        },
        pointerup(event) {
            if (pressedAt !== null && dragged) {
                const [first, end] = draggedRange(event);
                timelines.pointed = null;
                zoomToFrames(first, end - first);
            }
            release();
        },
        pointercancel: release,
        pointerleave: () => pointAt(null),
        click(event) {
            if (dragged || event.detail > 1) return;
            chosenBefore = timelines.chosen;
            chooseFrame(frameNear(chart, event.clientX));
        },
        // Its first click has chosen a frame, which was not meant.
        dblclick() {
            timelines.chosen = chosenBefore;
            zoomTo(null);
        },
    };
}

function pressKey(event) {
    const { frames, chosen } = timelines;
    const [first, end] = shownRange();
    const from = chosen ?? measuredRange()[0];
    const step = (rows) => chooseFrame(frames[clamp(rowAt(from) + (chosen === null ? 0 : rows), 0, frames.length - 1)]);
    const stride = event.shiftKey ? 10 : 1;
    const zoom = (factor) => {
        const count = Math.ceil((end - first) * factor);
        zoomToFrames((chosen ?? (first + end) / 2) + 0.5 - Math.max(count, FEWEST_FRAMES) / 2, count);
    };
    const action = {
        ArrowLeft: () => step(-stride),
        ArrowRight: () => step(stride),
        Home: () => chooseFrame(frames[rowAt(first)]),
        End: () => chooseFrame(frames[rowAt(end - 1)]),
        "+": () => zoom(0.5),
        "=": () => zoom(0.5),
        "-": () => zoom(2),
        0: () => zoomTo(null),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
}
