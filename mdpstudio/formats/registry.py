"""The table of formats. Files are opened by their content and saved by their extension.

A format's module has `recognises(source)` and `read(source)` if it is read, and `write(cargo)`
if it is written. It is imported when it is first needed.
"""

import gc
import hashlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from mdpstudio.errors import FileError, InputError, ModelError
from mdpstudio.formats import disk, examples
from mdpstudio.formats.cargo import SETTINGS, Cargo, Feature
from mdpstudio.formats.contents import Ambiguous, Contents, Source, Written, unrecognised
from mdpstudio.i18n import _
from mdpstudio.model.document import DEFAULT_DISCOUNT, DEFAULT_RATE, Document
lazy from mdpstudio.formats.declared import check_arrows, check_size
lazy from mdpstudio.formats.losses import losses, require_held


class Format(NamedTuple):
    name: str
    title: str
    extensions: tuple[str, ...]
    reader: str = ""  # A module of this package.
    writer: str = ""  # A module, and after a colon its function if that is not `write`.
    carries: tuple[Feature, ...] = ()
    also_read: tuple[str, ...] = ()  # More extensions that the reader takes.


NATIVE = Format("mdp", _("MDP Studio models"), (".mdp",), "native", "native")
# In the order in which they are tried on a file, and matched to an extension.
# fmt: off
FORMATS = (
    NATIVE,
    Format("xlsx", _("Excel workbooks"), (".xlsx",), "workbook", "workbook",
           (*SETTINGS, "title", "rates")),
    Format("npz", _("NumPy arrays"), (".npz",), "npz", "npz", SETTINGS, (".npy",)),
    Format("graphml", "GraphML", (".graphml",), "graphml", "graphml",
           (*SETTINGS, "title", "layout")),
    Format("gromacs", "GROMACS", (), "gromacs"),
    Format("drn", "Storm DRN", (".drn",), "drn", "drn", (*SETTINGS, "rates")),
    Format("cs747", "CS747", (".txt",), "cs747"),
    Format("cassandra", "Cassandra", (".mdp", ".pomdp"), "cassandra", "cassandra_writer",
           (*SETTINGS, "observations")),
    Format("prism-explicit", _("PRISM explicit files"), (".tra",), "explicit",
           "explicit_writer:write_prism", ("start", "rates")),
    Format("storm-explicit", _("Storm explicit files"), (".tra",), "",
           "explicit_writer:write_storm", ("start",)),
    Format("prism", _("PRISM language"), (".prism", ".nm", ".pm"), "", "prism_language",
           SETTINGS),
    Format("dot", "Graphviz DOT", (".dot", ".gv"), "", "dot", (*SETTINGS, "title", "layout")),
    Format("csv", _("CSV, one row an arrow"), (".csv",), "delimited", "delimited:write_csv",
           ("objective", "rates"), (".tsv",)),
    Format("tsv", _("TSV, one row an arrow"), (".tsv",), "", "delimited:write_tsv",
           ("objective", "rates")),
    Format("csv-matrix", _("CSV, a transition matrix"), (".csv",), "",
           "delimited:write_csv_matrix", ("objective",)),
    Format("tsv-matrix", _("TSV, a transition matrix"), (".tsv",), "",
           "delimited:write_tsv_matrix", ("objective",)),
    Format("xlsx-matrix", _("Excel, a transition matrix"), (".xlsx",), "", "workbook:write_matrix",
           (*SETTINGS, "title")),
)
# fmt: on
WRITTEN = {each.name: each for each in FORMATS if each.writer}
OPENED_EXTENSIONS = tuple(
    dict.fromkeys(x for each in FORMATS if each.reader for x in each.extensions + each.also_read)
)


class Opened(NamedTuple):
    cargo: Cargo
    notices: tuple[str, ...]
    path: Path | None  # Where Save may write: never an example, nor a file of another format.
    fingerprint: str
    imported: tuple[Path, ...] = ()  # The files of another format that it was read from.
    others: Sequence[str] = ()  # What else could have been picked.
    assumption: str = ""  # Of the discount, if the file has none.

    @property
    def document(self) -> Document:
        return self.cargo.document


def open_file(name: str | PathLike[str], pick: str = "") -> Opened:
    is_example = isinstance(name, str) and name.startswith(examples.PREFIX)
    path = examples.example_path(str(name)) if is_example else Path(name)
    source = Source(path, pick)
    try:
        with _no_collecting():
            found, (model, notices, others) = _read(source)
    except (FileError, InputError, ModelError) as error:
        message = _("Cannot open {path}. {reason}").format(path=path, reason=error)
        if isinstance(error, Ambiguous):
            raise Ambiguous(message, error.picks) from None
        raise FileError(message) from None
    if found is NATIVE:
        assert isinstance(model, Document)
        cargo = Cargo(examples.translated(model) if is_example else model)
        return Opened(cargo, (), None if is_example else path.absolute(), fingerprint(source.data))
    cargo, files = Cargo(model), tuple(each.absolute() for each in source.files)
    lacks_discount = cargo.columns and not cargo.columns.discount and cargo.columns.has_rewards
    assumed = _("The file has no discount, so it is {gamma}.").format(gamma=DEFAULT_DISCOUNT)
    if cargo.continuous:
        assumed = _("The file has no discount rate, so it is {beta}.").format(beta=DEFAULT_RATE)
    return Opened(cargo, tuple(notices), None, "", files, others, assumed * bool(lacks_discount))


def prepared(
    cargo: Cargo, path: Path, name: str | None = None
) -> tuple[dict[Path, bytes], list[str]]:
    """The files that saving would write, and the notices of what they lack."""
    found = _format_for(path, name)
    module, _colon, function = found.writer.partition(":")
    try:
        if found is not NATIVE:
            require_held(cargo, found.carries)
        written: Written = getattr(_module(module), function or "write")(cargo)
    except (FileError, InputError) as error:
        raise FileError(_("Cannot save {path}. {reason}").format(path=path, reason=error)) from None
    except OSError as error:  # A workbook is put together in temporary files.
        raise disk.cannot_save(path, error) from None
    if not path.name:
        raise FileError(_("Cannot save {path}. It is a folder.").format(path=path))
    files = {path.with_suffix(ending): data for ending, data in written.beside.items()}
    if path in files:
        raise FileError(
            _("Cannot save {path}. Its name must end in {ending}.").format(
                path=path, ending=found.extensions[0]
            )
        )
    lost = [] if found is NATIVE else [*losses(cargo, found.carries), *cargo.table.notices]
    return {path: written.data} | files, list(dict.fromkeys([*lost, *written.notices]))


def spare_sources(paths: Collection[Path], imported: Collection[Path]) -> None:
    for path in paths:
        if any(_is_same(path, source) for source in imported):
            message = _("Cannot save {path}. The model was imported from it. Choose another name.")
            raise FileError(message.format(path=path))


def write_files(files: dict[Path, bytes], imported: Collection[Path] = ()) -> None:
    spare_sources(files, imported)
    disk.write_together(files)


def save_document(document: Document, path: Path, imported: Collection[Path] = ()) -> str:
    """As .mdp. Returns the fingerprint of what was written."""
    files, _notices = prepared(Cargo(document), path, NATIVE.name)
    write_files(files, imported)
    return fingerprint(files[path])


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@contextmanager
def _no_collecting() -> Iterator[None]:
    """A large file's lists would be searched for cycles again and again, for half of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _module(name: str) -> Any:
    return import_module(f"{__package__}.{name}")


def _read(source: Source) -> tuple[Format, Contents]:
    for each in FORMATS:
        if each.reader and (module := _module(each.reader)).recognises(source):
            contents: Contents = module.read(source)
            if source.pick and not source.has_picked:
                raise FileError(_("It holds one model only, so there is nothing to pick."))
            _check_counts(contents)
            return each, contents
    if not source.text.strip():
        raise FileError(_("It is empty."))
    ending = source.path.suffix.lower()
    for each in FORMATS:
        if ending in each.extensions and ending not in OPENED_EXTENSIONS:
            raise FileError(_("{format} can be written, but not read.").format(format=each.title))
    raise unrecognised()


def _check_counts(contents: Contents) -> None:
    """For the formats that declare none, and so are bounded only by the size of the file."""
    if not isinstance(columns := contents.model, Document):
        check_size(len(columns.states), 0)
        check_arrows(len(columns.source))


def _format_for(path: Path, name: str | None) -> Format:
    if name is not None and name not in WRITTEN:
        message = _('There is no format "{name}". Choose from: {names}.')
        raise FileError(message.format(name=name, names=", ".join(WRITTEN)))
    for each in WRITTEN.values():
        if each.name == name if name else path.suffix.lower() in each.extensions:
            return each
    endings = ", ".join(dict.fromkeys(each.extensions[0] for each in WRITTEN.values()))
    message = _("Cannot save {path} in that format. Models can be saved as: {formats}.")
    raise FileError(message.format(path=path, formats=endings))


def _is_same(path: Path, other: Path) -> bool:
    try:
        return path.samefile(other)
    except OSError:
        return False
