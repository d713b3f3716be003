"""The same three episodes, written in the layout of every format."""

import io
import json
import zipfile

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import safetensors.numpy

LENGTHS = [9, 7, 8]
# Eighths survive any number type and any spelling; the walks also pass for degrees.
EPISODES = [
    np.random.default_rng(k).integers(1, 9, (length, 2)).cumsum(axis=0) / 8 + 10 * k
    for k, length in enumerate(LENGTHS)
]
FLAT, OFFSETS = np.concatenate(EPISODES), np.cumsum([0, *LENGTHS])
OWNERS, STEPS = np.repeat(range(3), LENGTHS), np.concatenate([range(n) for n in LENGTHS])
START = 1_700_000_000  # 2023-11-14 22:13:20
LONG = pd.DataFrame({"traj_id": OWNERS, "t": STEPS / 2, "x": FLAT[:, 0], "y": FLAT[:, 1]})


def written(write, *arguments, **named):
    write(stream := io.BytesIO(), *arguments, **named)
    return stream.getvalue()


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def hdf5(datasets, **attributes):
    with h5py.File(stream := io.BytesIO(), "w") as file:
        file.update(datasets)
        file.attrs.update(attributes)
    return stream.getvalue()


def arrow_table(columns):
    return pa.table({k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in columns.items()})


def parquet(columns):
    return written(lambda stream: pq.write_table(arrow_table(columns), stream))


def arrow(columns, compression=None):
    table, options = arrow_table(columns), pa.ipc.IpcWriteOptions(compression=compression)
    with pa.ipc.new_file(stream := io.BytesIO(), table.schema, options=options) as writer:
        writer.write_table(table)
    return stream.getvalue()


def lines(*rows):
    return "".join(f"{row}\n" for row in rows).encode()


def joined(values, separator=","):
    return separator.join(map(str, np.ravel(values).tolist()))


def moments(states):
    return pd.to_datetime(START + 15 * np.arange(len(states)), unit="s")


def iso_times(states):
    return moments(states).strftime("%Y-%m-%dT%H:%M:%SZ").tolist()


def robomimic():
    datasets = {"mask/valid": [b"demo_10"]}
    for name, states in zip(("demo_1", "demo_2", "demo_10"), EPISODES, strict=True):
        own = {
            "states": np.c_[0.05 * np.arange(len(states)), states],
            "actions": -states,
            "rewards": states[:, 0],
            "obs/eef_pos": 2 * states,
            "obs/gripper": states[:, 0],
            "obs/agentview_image": np.zeros((len(states), 4, 4, 3), np.uint8),
        }
        datasets |= {f"data/{name}/{key}": values for key, values in own.items()}
    return hdf5(datasets)


def minari_episode(states, rows):
    flags = np.zeros(rows, bool)
    steps = {"actions": -states[:rows], "rewards": states[:rows, 0]}
    return {"observations": states, **steps, "terminations": flags, "truncations": flags}


def minari_hdf5():
    own = (minari_episode(states, len(states) - 1) for states in EPISODES)
    datasets = {f"episode_{k}/{key}": v for k, one in enumerate(own) for key, v in one.items()}
    return {"set-v0/data/main_data.hdf5": hdf5(datasets), "set-v0/data/metadata.json": b"{}"}


def minari_tables(write):
    return {
        f"data/{k}/part-0.{write.__name__}": write(minari_episode(states, len(states)))
        for k, states in zip((0, 2, 10), EPISODES, strict=True)
    }


def d4rl(**changes):
    ends = np.isin(np.arange(len(FLAT))[:, np.newaxis], OFFSETS - 1)
    datasets = {
        "observations": FLAT,
        "next_observations": FLAT + 1,
        "actions": -FLAT,
        "rewards": FLAT[:, :1],
        "terminals": ends & (OWNERS[:, np.newaxis] == 0),
        "timeouts": ends.ravel() & (OWNERS == 1),
        "infos/qpos": FLAT,
        "metadata/algorithm": "SAC",
    }
    return hdf5({key: value for key, value in (datasets | changes).items() if value is not None})


def dreamer():
    """Two environments. The second episode spans two chunks, of which one was saved twice."""
    chunks = {
        "3-aaa-bbb": (0, 12),
        "1-bbb-ccc": (12, 16),
        "0-bbb-ccc": (12, 14),
        "4-ddd-eee": (16, 24),
    }
    return {
        f"20240101T00000{name}-{stop - start}.npz": written(
            np.savez_compressed,
            **{"dyn/deter": FLAT[start:stop], "dyn/stoch": np.ones((stop - start, 2, 3))},
            image=np.zeros((stop - start, 4, 4, 3), np.uint8),
            is_first=STEPS[start:stop] == 0,
            action=OWNERS[start:stop],
            reward=FLAT[start:stop, 0],
        )
        for name, (start, stop) in chunks.items()
    }


def lerobot(version):
    frames = {
        "action": -FLAT,
        "observation.state": FLAT,
        "observation.image": np.array([{"bytes": b"\x89PNG", "path": "a.png"}] * len(FLAT)),
        "next.reward": FLAT[:, 0],
        "timestamp": STEPS / 2,
        "frame_index": STEPS,
        "episode_index": OWNERS,
        "task_index": OWNERS % 2,
    }
    names = ["pan", "lift"] if version == 3 else {"motors": ["pan", "lift"]}
    info = {
        "codebase_version": f"v{version}.0",
        "total_episodes": 3,
        "data_path": "../elsewhere.parquet",
        "features": {"observation.state": {"names": names}, "action": {"names": names}},
    }
    files = {"meta/info.json": json.dumps(info).encode(), "videos/front.mp4": b"video"}
    if version == 3:
        parts = {"file-000": slice(0, 12), "file-001": slice(12, None)}
        tasks = {"task_index": [0, 1], "__index_level_0__": ["pick", "place"]}
        files["meta/tasks.parquet"] = parquet(tasks)
    else:
        parts = {f"episode_00000{k}": k == OWNERS for k in range(3)}
        tasks = [{"task_index": 0, "task": "pick"}, {"task_index": 1, "task": "place"}]
        files["meta/tasks.jsonl"] = lines(*map(json.dumps, tasks))
    for name, rows in parts.items():
        files[f"data/chunk-000/{name}.parquet"] = parquet({k: v[rows] for k, v in frames.items()})
    return files


def wide():
    header = ",".join(f"{axis}{step}" for step in range(1, 10) for axis in "xy")
    rows = (f"00{k},{joined(s)}{',' * 2 * (9 - len(s))},c{k}" for k, s in enumerate(EPISODES))
    return lines(f"traj_id,{header},label", *rows)


def porto():
    rows = (f'138934137162000062{k},B,{START},False,"{s.tolist()}"' for k, s in enumerate(EPISODES))
    return lines(
        "TRIP_ID,CALL_TYPE,TIMESTAMP,MISSING_DATA,POLYLINE", *rows, f"9,A,{START},False,[]"
    )


def ts():
    cases = (f"{joined(s[:, 0])}:{joined(s[:, 1])}:{k % 2}" for k, s in enumerate(EPISODES))
    return lines("# Walks", "@timeStamps false", "@classLabel true 0 1", "@DATA", *cases)


def tra():
    return lines(2, 3, *(f"{k} {len(s)} {joined(s, ' ')}" for k, s in enumerate(EPISODES)))


def gpx():
    def track(states):
        points = (
            f'<trkpt lat="{lat}" lon="{lon}"><ele>5</ele><time>{time}</time></trkpt>\n'
            for (lon, lat), time in zip(states, iso_times(states), strict=True)
        )
        return f"<trk><name>Café</name><trkseg>{''.join(points)}</trkseg></trk>"

    head = '<?xml version="1.0" encoding="UTF-8"?><gpx xmlns="http://www.topografix.com/GPX/1/1">'
    return lines(head, '<wpt lat="1" lon="2"/>', *map(track, EPISODES), "</gpx>")


def geojson(*features):
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


def feature(kind, coordinates, **properties):
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def geojson_lines():
    a, b, c = (states.tolist() for states in EPISODES)
    times = iso_times(b)
    return geojson(
        feature("LineString", a, trip_id="007", datetimes=iso_times(a), driver="ann"),
        feature("MultiLineString", [b[:3], b[3:]], trip_id="8", coordTimes=[times[:3], times[3:]]),
        feature("LineString", c, trip_id="9"),
        feature("Polygon", [a]),
    )


def geojson_points():
    rows = zip(FLAT.tolist(), OWNERS.tolist(), STEPS.tolist(), strict=True)
    return geojson(*(feature("Point", point, track=k, time=t) for point, k, t in rows))


def plt(states):
    head = ["Geolife trajectory", "WGS 84", "Altitude is in Feet", "Reserved 3"]
    rows = zip(states, moments(states), strict=True)
    points = (f"{lat},{lon},0,-777,45244.9,{at:%Y-%m-%d,%H:%M:%S}" for (lon, lat), at in rows)
    return lines(*head, "0,2,255,My Track,0,0,2,8421376", 0, *points)


def geolife():
    modes = lines("Start Time\tEnd Time\tMode", "2023/11/14 22:00:00\t2023/11/14 22:14:30\tbus")
    files = {f"Data/00{k // 2}/Trajectory/{k}.plt": plt(s) for k, s in enumerate(EPISODES)}
    return files | {"Data/000/labels.txt": modes}


# Each layout's files, by their paths.
LAYOUTS = {
    "safetensors": {"a.safetensors": safetensors.numpy.save({"z": FLAT, "offsets": OFFSETS})},
    "hdf5": {"a.h5": hdf5({f"run_{k}": states for k, states in enumerate(EPISODES)})},
    "robomimic": {"a.hdf5": robomimic()},
    "d4rl": {"a.hdf5": d4rl()},
    "minari hdf5": minari_hdf5(),
    "minari parquet": minari_tables(parquet),
    "minari arrow": minari_tables(arrow),
    "dreamer": dreamer(),
    "lerobot v2": lerobot(2),
    "lerobot v3": lerobot(3),
    "parquet": {"a.parquet": written(LONG.to_parquet)},
    "parquet vectors": {"a.parquet": parquet({"episode": OWNERS, "embedding": FLAT})},
    "feather": {"a.feather": arrow({k: LONG[k].to_numpy() for k in LONG}, "zstd")},
    "tsv": {"a.tsv": written(LONG.to_csv, sep="\t", index=False)},
    "wide": {"a.csv": wide()},
    "porto": {"a.csv": porto()},
    "ts": {"a.ts": ts()},
    "tra": {"a.tra": tra()},
    "gpx": {"a.gpx": gpx()},
    "geojson lines": {"a.geojson": geojson_lines()},
    "geojson points": {"a.json": geojson_points()},
    "geolife": geolife(),
    "npy files": {
        f"run{n}.npy": written(np.save, s) for n, s in zip((1, 2, 10), EPISODES, strict=True)
    }
    | {"README.txt": b"Three runs."},
}
