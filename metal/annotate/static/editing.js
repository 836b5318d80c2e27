// One sentence as it is corrected: plain data, which each function here returns changed.
// A span has `start` and `end` in code points, an `id` and a `type`. A trigger also has `links`:
// its arguments, whose types are the names of roles. While `event` names one, those are edited.

import { uniqueId } from "./dom.js";
import { holds, inOrder, overlap, rolesOf } from "./marks.js";

const MOST_UNDOS = 200;
const placeOf = ({ start, end }) => ({ start, end });
const isAt = (one, other) => one.start === other.start && one.end === other.end;
const spanOf = (place, type) => ({ ...placeOf(place), type, id: uniqueId() });

export const linksOf = (event) => event.arguments.map((one) => spanOf(one, one.role));

export function begin(draft, types) {
  const { record, words } = draft;
  const typed = (place, name) => spanOf(place, types.find((one) => one.name === name)?.id);
  const events = record.events?.map((one) => ({ ...typed(one.trigger, one.type), links: linksOf(one) }));
  const spans = events ?? record.spans.map((one) => typed(one, one.label));
  const candidates = draft.candidates.map((one) => typed(one, one.label)).filter(({ type }) => type);
  const columns = Object.fromEntries(types.map(({ id, name }) => [id, draft.types.indexOf(name)]));
  const cuts = spans.flatMap((one) => [one, ...(one.links ?? [])]).flatMap(({ start, end }) => [start, end]);
  const chosen = spans[0] ?? { start: words[0]?.[0] ?? 0, end: words[0]?.[1] ?? 0 };
  return { draft, spans, candidates, columns, cuts, chosen, event: null, past: [] };
}

/** Whether the project still has all of its types and roles. */
export function fits(work, types) {
  return work.spans.every(({ type, links = [] }) => {
    const own = types.find(({ id }) => id === type);
    return own && links.every((link) => Object.hasOwn(own.roles, link.type));
  });
}

export const isOfEvents = (work) => Boolean(work.draft.record.events);
export const openEvent = (work) => work.spans.find(({ id }) => id === work.event);
export const spansOf = (work) => (work.event ? openEvent(work).links ?? [] : work.spans);
export const textOf = (work, { start, end }) => Array.from(work.draft.record.text).slice(start, end).join("");

/** What can be chosen: words, or their parts where they have been cut. */
export function pieces({ draft, cuts }) {
  return draft.words.flatMap(([start, end]) => {
    const edges = [...new Set([start, end, ...cuts.filter((at) => start < at && at < end)])].sort((a, b) => a - b);
    return edges.slice(1).map((edge, at) => ({ start: edges[at], end: edge }));
  });
}

/** The types or the roles, likeliest first for the chosen words. */
export function choices(work, types) {
  if (work.event) return rolesOf(types.find(({ id }) => id === openEvent(work).type));
  const { words, type_log_probs: logs } = work.draft;
  const rows = logs.filter((_, at) => overlap({ start: words[at][0], end: words[at][1] }, work.chosen));
  const total = ({ id }) => rows.reduce((sum, row) => sum + (row[work.columns[id]] ?? -99), 0);
  return types.toSorted((one, other) => total(other) - total(one));
}

export function otherCandidates(work) {
  return work.event ? [] : work.candidates.filter((one) => !work.spans.some((span) => isAt(span, one)));
}

export const choose = (work, chosen) => ({ ...work, chosen });

/** Chooses the innermost span that a piece is in, or else the piece. */
export function chooseAt(work, piece) {
  return choose(work, inOrder(spansOf(work)).findLast((one) => holds(one, piece)) ?? placeOf(piece));
}

export function step(work, way) {
  const [all, { start, end }] = [pieces(work), work.chosen];
  const next = way > 0 ? all.find((one) => one.start >= end) : all.findLast((one) => one.end <= start);
  return next ? chooseAt(work, next) : work;
}

export function stepToSpan(work, way) {
  const spans = way > 0 ? spansOf(work) : spansOf(work).toReversed();
  const at = spans.findIndex(({ id }) => id === work.chosen.id);
  const next = at < 0 ? spans.find(({ start }) => (start - work.chosen.start) * way > 0) : spans[at + 1];
  return choose(work, next ?? spans[0] ?? work.chosen);
}

/** Moves the "start" or the "end" of what is chosen by one piece. */
export function moveEdge(work, edge, way) {
  const edges = pieces(work).map((one) => one[edge]);
  const next = (way > 0 ? edges : edges.toReversed()).find((at) => (at - work.chosen[edge]) * way > 0);
  const moved = { ...work.chosen, [edge]: next };
  return moved.start < moved.end ? put(work, moved) : work;
}

/** Arguments stay if the new type has their roles. If none does, they are drafted anew. */
export function retype(work, type) {
  if (!type || type.id === work.chosen.type) return work;
  const kept = work.chosen.links?.filter((link) => Object.hasOwn(type.roles, link.type));
  return put(work, { ...work.chosen, type: type.id, links: kept?.length ? kept : undefined });
}

/** Makes a span of what was dragged over, in the place of any that the drag began in. */
export function drag(work, from, to, overlays, types) {
  const place = { start: Math.min(from.start, to.start), end: Math.max(from.end, to.end) };
  const old = overlays || work.chosen.overlays ? { overlays: true } : chooseAt(work, from).chosen;
  const type = old.type ?? choices(choose(work, place), types)[0]?.id;
  return put(work, { ...old, ...place, type });
}

/** Readies the chosen words to take a span beside those that they have. An event's get one at once. */
export function overlay(work, types) {
  const own = choose(work, { ...placeOf(work.chosen), overlays: true });
  const isNew = ({ id }) => !spansOf(work).some((one) => isAt(one, work.chosen) && one.type === id);
  return isOfEvents(work) ? retype(own, choices(work, types).find(isNew)) : own;
}

/** Cuts the chosen words into letters, so that a span can start or end within them. */
export function cut(work) {
  let at = work.chosen.start;
  const letters = Array.from(new Intl.Segmenter().segment(textOf(work, work.chosen)));
  return { ...work, cuts: [...work.cuts, ...letters.map(({ segment }) => (at += Array.from(segment).length))] };
}

/** Entities that it newly overlaps go, unless it `overlays` them. Events and arguments may overlap. */
export function put(work, given) {
  if (!given.type) return choose(work, given);
  const spans = spansOf(work);
  const old = spans.find(({ id }) => id === given.id);
  const twin = spans.find((one) => one !== old && isAt(one, given) && one.type === given.type);
  const span = { ...given, id: given.id ?? uniqueId(), links: given.links ?? twin?.links };
  const mayStay = (one) => isOfEvents(work) || span.overlays || !overlap(one, span) || (old && overlap(one, old));
  return withSpans(work, [...spans.filter((one) => one !== old && one !== twin && mayStay(one)), span], span);
}

export function remove(work) {
  const { chosen } = work;
  return chosen.type ? withSpans(work, spansOf(work).filter(({ id }) => id !== chosen.id), placeOf(chosen)) : work;
}

/** Goes into an event's arguments, or back out. */
export function toggleEvent(work, event) {
  if (!isOfEvents(work) || !event.type) return work;
  if (work.event === event.id) return { ...work, event: null, chosen: event };
  return { ...work, event: event.id, chosen: event.links?.[0] ?? placeOf(event) };
}

/** Gives an event the model's arguments, unless it has changed or the user has got there first. */
export function withDraftedLinks(work, event, links) {
  const filled = (one) => (one.id === event.id && one.type === event.type && !one.links ? { ...one, links } : one);
  return { ...work, spans: work.spans.map(filled), chosen: filled(work.chosen) };
}

export const undone = (work) => ({ ...work, ...work.past.at(-1), past: work.past.slice(0, -1) });

export function unlabelled({ spans, ner_tags, events, ...record }) {
  return record;
}

/** The record to save. Types go by their numbers. */
export function labelled(work, spans = work.spans) {
  const record = unlabelled(work.draft.record);
  const event = (one) => ({
    type: String(one.type),
    trigger: placeOf(one),
    arguments: (one.links ?? []).map((link) => ({ ...placeOf(link), role: link.type })),
  });
  if (isOfEvents(work)) return { ...record, events: spans.map(event) };
  return { ...record, spans: spans.map((one) => ({ ...placeOf(one), label: String(one.type) })) };
}

function withSpans(work, changed, chosen) {
  const own = inOrder(changed);
  const spans = work.event ? work.spans.map((one) => (one.id === work.event ? { ...one, links: own } : one)) : own;
  const before = { spans: work.spans, chosen: work.chosen, event: work.event };
  return { ...work, spans, chosen, past: [...work.past, before].slice(-MOST_UNDOS) };
}
