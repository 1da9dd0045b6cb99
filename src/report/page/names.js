// Shortens names where they cannot wrap, keeping the parts that tell them apart.

function firstDifference(a, b) {
    let at = 0;
    while (at < a.length && a[at] === b[at]) at++;
    return at;
}

// The longest form of `name` that fits(text) and shows where it parts from each of `names`; "" if there is no room.
function shortened(name, names, fits) {
    if (fits(name)) return name;
    const letters = [...name];
    const forks = names.filter((other) => other !== name).map((other) => firstDifference(letters, [...other]));
    const kept = [...new Set([0, ...forks])];
    const distances = letters.map((_, i) => Math.min(...kept.map((at) => Math.abs(at - i))));
    const within = (reach) =>
        letters.map((letter, i) => (distances[i] <= reach ? letter : distances[i - 1] <= reach ? "…" : "")).join("");
    let reach = 0;
    while (reach < letters.length && fits(within(reach + 1))) reach++;
    return reach ? within(reach) : "";
}

// For a line of text on a phone.
const abbreviated = (name, names) => shortened(name, names, (text) => text.length <= 36) || name;
