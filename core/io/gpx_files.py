"""The reader for GPX. Entities are refused, so a file can neither expand itself nor read others."""

from xml.etree.ElementTree import Element

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from warplens.data import Collection
from warplens.errors import InputError
from warplens.io import limits
from warplens.io.damage import damage_reported
from warplens.io.files import OpenFile
from warplens.io.options import ReadOptions
from warplens.io.tracks import POSITION, Track, from_tracks
from warplens.names import counted

KIND = "a GPX file"


def read_gpx(file: OpenFile, options: ReadOptions) -> Collection:
    limits.refuse_beyond(limits.MAX_DOCUMENT_BYTES, file.size, "bytes")
    with damage_reported(KIND):
        try:  # XML names its own encoding, and allows nothing before that.
            root = ElementTree.fromstring(file.rewound().read().lstrip())
        except DefusedXmlException:
            raise InputError(
                "it declares XML entities, which are never expanded. Remove them."
            ) from None
        recorded = [
            _track(track, ".//{*}trkpt", k) for k, track in enumerate(root.findall("{*}trk"))
        ]
        planned = [_track(route, "{*}rtept", k) for k, route in enumerate(root.findall("{*}rte"))]
    is_recorded = any(len(track.points) for track in recorded)
    tracks = recorded if is_recorded else planned
    notes = [
        f"GPX: {counted(len(tracks), 'track')}, each with its segments joined."
        if is_recorded
        else f"GPX: no tracks, but {counted(len(tracks), 'planned route')}."
    ]
    unread = {"waypoint": len(root.findall("{*}wpt")), "planned route": len(planned) * is_recorded}
    notes += [f"Not read: {counted(count, noun)}." for noun, count in unread.items() if count]
    return from_tracks(tracks, [*POSITION, "elevation"], options, notes, states=POSITION)


def _track(element: Element, path: str, position: int) -> Track:
    points = element.findall(path)
    rows = [(p.get("lon"), p.get("lat"), _text(p, "ele")) for p in points]
    times = [_text(point, "time") for point in points]
    return Track(
        _text(element, "name") or str(position),
        np.array(rows, dtype=np.float64).reshape(-1, 3),
        times if any(times) else None,
        _text(element, "type"),
    )


def _text(element: Element, child: str) -> str | None:
    return element.findtext(f"{{*}}{child}", "").strip() or None
