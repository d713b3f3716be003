"""What the keys of an archive mean: which hold states, and which belong beside them."""

from collections import defaultdict
from functools import cached_property

from warplens.errors import AmbiguityError, InputError
from warplens.io.options import Names, as_names
from warplens.io.spaces import FIELDS
from warplens.io.stored import StoredArrays
from warplens.io.time_units import unit_of
from warplens.names import choose, letters, listed, names_weights, numbers, words

# A key's last word gives its role: "prev_action" holds actions, and "attention_mask" a mask.
ROLE_WORDS = {
    "offsets": "offsets indptr ends",
    "splits": "indices",
    "lengths": "lengths length lens len",
    "first": "first starts start",
    "last": "last done dones terminal terminals terminated terminations truncated truncations "
    "timeouts",
    "episode": "episode episodes",
    "mask": "mask masks",
    "padding": "padding pad padded",
    "ids": "ids id",
    "labels": "labels label classes",
    "times": "times time timestamps timestamp",
    "dt": "dt",
    "std": "std stds sigma stddev",
    "actions": "actions action acts",
    "rewards": "rewards reward rews",
    "columns": "columns",
    "model": "model",
    "checkpoint": "checkpoint",
    "layer": "layer",
    "source": "source",
}
ROLES = {word: role for role, names in ROLE_WORDS.items() for word in names.split()}
# Short names that mean a role only when they stand alone: "z_t" is not a clock.
LONE_ROLES = {"t": "times", "ts": "times", "y": "labels", "names": "ids"}
READABLE_AS_STATES = (None, "std", "actions", "rewards")

SOURCES = {"posterior": "posterior", "post": "posterior", "prior": "prior", "imagined": "prior"}
SOURCES |= dict.fromkeys(["obs", "observation", "observations"], "observed")
NEUTRAL_WORDS = {"particles", "rollouts", "samples", "ep", "episode", "demo", "traj", "run"}
# With no key given, the first of these groups that the file has is read.
STATE_NAMES = (
    {"posterior", "post", "prior", "imagined"},
    {"latents", "latent", "embeddings", "states", "state", "trajectories", "z"},
    {"obs", "observation", "observations"},
    {"values"},  # Beside any of the above, they are a critic's.
)
MOST_OBSERVED_VALUES = 256  # For each step. More are pictures, or would outweigh the states.
COORDINATES = {"x", "y", "z", "lon", "lat", "longitude", "latitude"}


class ArrayKeys:
    """The keys of one archive, sorted into states and their companions."""

    def __init__(self, arrays: StoredArrays) -> None:
        self.arrays = arrays
        self.roles = {key: self._role(key) for key in arrays}
        numeric = [
            key
            for key, array in arrays.items()
            if array.dtype.kind in "biuf" and array.ndim and self.roles[key] in READABLE_AS_STATES
        ]
        # Beside larger arrays, a vector with an entry for each trajectory describes them.
        counts = {arrays[key].shape[0] for key in numeric if arrays[key].ndim > 2}
        for key, role in self.roles.items():
            if role in ("offsets", "lengths") and arrays[key].ndim == 1:
                counts.add(arrays[key].shape[0] - (role == "offsets"))
        vectors = {(count,) for count in counts}
        # So do the weights of particles, though they have two axes.
        grids = {arrays[key].shape[:2] for key in numeric if arrays[key].ndim == 4}
        weights = {key for key in numeric if arrays[key].shape in grids and names_weights(key)}
        others = [key for key in numeric if arrays[key].shape not in vectors and key not in weights]
        self.readable = others or numeric
        self.states = [key for key in self.readable if self.roles[key] is None]
        self._state_words = {word for key in self.states for word in letters(key)}
        self._companions: dict[tuple[str | None, tuple[int, ...]], list[str]] = defaultdict(list)
        for key in sorted(arrays.keys() - self.states):
            self._companions[self.roles[key], numbers(key)].append(key)
        for key in self.states:
            if source_of(key) == "observed":
                self._companions["observations", numbers(key)].append(key)

    def companions(self, key: str, role: str | None) -> list[str]:
        """The keys with this role that may belong to `key`, the most closely named first.

        "actions_3" belongs to "obs_3" and "prior_std" to "prior"; plain "actions" to any key.
        """
        own = set(letters(key))
        found = [
            other
            for number in dict.fromkeys([numbers(key), ()])
            for other in self._companions.get((role, number), [])
            if other != key and self._state_words.intersection(letters(other)[:-1]) <= own
        ]
        return sorted(found, key=lambda other: -len(set(words(other)) & set(words(key))))

    def descriptive(self, key: str) -> list[str]:
        """The keys that may say something about the trajectories of `key`, such as "speaker"."""
        return [name for role in (None, "episode", "last") for name in self.companions(key, role)]

    @cached_property
    def episode_places(self) -> dict[str, int]:
        """With a key for each episode, its place in arrays such as "labels"."""
        episodes = [key for key in self.states if numbers(key)] or self.states
        return {key: place for place, key in enumerate(_in_natural_order(episodes))}

    def chosen(self, wanted: Names | None) -> list[str]:
        """The keys to read as states: those asked for, or else those that plainly are."""
        if not self.readable:
            held = [f"{key}: {array.dtype} {array.shape}" for key, array in self.arrays.items()]
            raise InputError(
                f"it holds no array of states (found {listed(held) or 'nothing'}). "
                "Save real numbers shaped (steps, dimensions) under the key 'states'."
            )
        if wanted is None:
            return _in_natural_order(self._plain_states())
        return [
            key
            for name in as_names(wanted)
            for key in _in_natural_order(choose([name], self.readable, "array of states named"))
        ]

    def _plain_states(self) -> list[str]:
        candidates = self.states or self.readable
        parts = [key for key in candidates if key.lower() in COORDINATES]
        shapes = {self.arrays[key].shape for key in parts}
        are_vectors = all(len(shape) == 1 for shape in shapes)
        if (len(parts) > 1 and are_vectors) or (len(parts) > 2 and len(shapes) == 1):
            raise AmbiguityError(
                f"{listed(parts)} may be dimensions of one trajectory, or trajectories of their "
                "own. Save them as one array with np.stack(…, axis=-1), or choose with key=.",
                key=(),
            )
        for names in STATE_NAMES:
            if named := [key for key in candidates if _subject(key) in names]:
                one_space = names is STATE_NAMES[0] and self._same_width(named)
                one_name = len({letters(key) for key in named}) == 1
                if len(named) == 1 or one_space or (one_name and self._are_episodes(named)):
                    return named
                break
        else:
            if len(candidates) == 1 or self._are_episodes(candidates):
                return candidates
        choices = listed((f"{key} {self.arrays[key].shape}" for key in candidates), 20)
        raise AmbiguityError(
            f"several arrays could be the states: {choices}. Choose with key=.", key=candidates
        )

    def _same_width(self, keys: list[str]) -> bool:
        shapes = [self.arrays[key].shape for key in keys]
        return len({shape[-1] if len(shape) > 1 else 1 for shape in shapes}) == 1

    def _are_episodes(self, keys: list[str]) -> bool:
        return self._same_width(keys) and all(
            self.arrays[key].ndim <= 2 and "layer" not in letters(key) for key in keys
        )

    def _role(self, key: str) -> str | None:
        name, array = letters(key.rpartition("/")[2]), self.arrays[key]
        if key in FIELDS and key != "model" and (array.ndim == 0 or "mask" in key):
            return "space"
        if key.startswith("meta_") and array.ndim <= 1:
            return None
        if array.is_image(key):
            return "image"
        if name[-2:] in (("padding", "mask"), ("pad", "mask")):
            return "padding"
        if name in (("episode", "index"), ("episode", "id")):
            return "episode"
        if name[-1:] == ("valid",) and array.dtype.kind == "b":
            return "mask"
        if unit_of(key) and (ROLES | LONE_ROLES).get("_".join(name[:-1])) == "times":
            return "times"
        role = LONE_ROLES.get("_".join(name)) or ROLES.get(name[-1] if name else "")
        is_measured = array.dtype.kind == "f"
        # These words also end the names of states: "layer_6", "hidden_last", "episode_3".
        if role in ("episode", "model", "checkpoint", "layer", "source") and is_measured:
            return None
        if role in ("first", "last") and is_measured and array.shape[1:] not in ((), (1,)):
            return None
        if name == ("y",) and (is_measured or array.ndim > 1):
            return None
        return None if role == "episode" and numbers(key) else role


def are_states_among(skipped: list[str], arrays: StoredArrays, wanted: Names | None) -> bool:
    """Whether going on without the skipped keys would read something else as the states."""
    states = as_names(wanted) or usual_states([*skipped, *arrays])
    return bool(skipped) and (not arrays or (bool(states) and set(states) <= set(skipped)))


def usual_states(keys: list[str]) -> list[str]:
    """Those with the most telling name, such as "latents" before "obs"."""
    named = ([key for key in keys if _subject(key) in names] for names in STATE_NAMES)
    return next(filter(None, named), [])


def source_of(key: str) -> str | None:
    return SOURCES.get(_subject(key))


def _subject(key: str) -> str:
    return "_".join(word for word in letters(key) if word not in NEUTRAL_WORDS)


def _in_natural_order(keys: list[str]) -> list[str]:
    """Numbered keys by number, so that 2 comes before 10; others as the file has them."""
    if all(map(numbers, keys)):
        return sorted(keys, key=lambda key: (letters(key), numbers(key)))
    return keys
