"""A workspace's pins on disk. Each is a file of its own, and a tab writes only what it has changed itself."""

from dataclasses import dataclass, field
from threading import Lock

from core.storage.pins import Pin, Pins, in_order
from core.storage.slot import Slot

_SAVING = Lock()


@dataclass
class KeptPins:
    seen: dict[str, Pin] = field(default_factory=dict)
    """By their ids, as this tab last had them from the disk."""
    damaged: int = 0
    """How many have been set aside since the user was last told."""
    _read: dict[str, Pin] = field(default_factory=dict)
    """By their files' hashes, so that an unchanged one is not read again."""

    def merged(self, slot: Slot, mine: Pins) -> Pins:
        """Writes this tab's changes, and returns the pins with those of the other tabs."""
        with _SAVING:
            stored = self._stored(slot)
            for gone in self.seen.keys() - {pin.id for pin in mine}:
                slot.drop_pin(gone)
                stored.pop(gone, None)
            for pin in mine:
                before = dict(self.seen.get(pin.id, ()))
                changes = {name: value for name, value in pin if before.get(name) != value}
                # One that another tab has removed comes back for new words, but not for a new place.
                if changes and (pin.id in stored or changes.keys() != {"place"}):
                    stored[pin.id] = self._write(slot, stored.get(pin.id, pin).model_copy(update=changes))
            self.seen = stored
            return in_order(stored.values())

    def _stored(self, slot: Slot) -> dict[str, Pin]:
        known, self._read = self._read, {}
        for name, digest in slot.pin_hashes().items():
            try:
                self._read[digest] = known.get(digest) or Pin.model_validate_json(slot.pin(name))
            except ValueError:
                if name in self.seen:  # this tab has it whole, and so mends it
                    self._write(slot, self.seen[name])
                else:
                    slot.set_pin_aside(name)
                    self.damaged += 1
        return {pin.id: pin for pin in self._read.values()}

    def _write(self, slot: Slot, pin: Pin) -> Pin:
        self._read[slot.keep_pin(pin.id, pin.model_dump_json().encode())] = pin
        return pin
