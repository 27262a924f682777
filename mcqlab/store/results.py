"""What models have said of items: predictions, embeddings and annotations. Each is kept under a hash of its input."""

from collections.abc import Iterable

from mcqlab.store.project import Project


def read_predictions(project: Project, model: str) -> dict[str, str]:
    return dict(project.rows("SELECT inputs, data FROM predictions WHERE model = ?", model))


def predicted_inputs(project: Project, model: str) -> set[str]:
    return {inputs for (inputs,) in project.rows("SELECT inputs FROM predictions WHERE model = ?", model)}


def save_predictions(project: Project, topic: str, model: str, rows: Iterable[tuple[str, str]]) -> None:
    """Each row is the inputs' hash and the prediction."""
    with project.write(topic) as db:
        db.executemany("REPLACE INTO predictions VALUES (?, ?, ?)", ((model, *row) for row in rows))


def read_embeddings(project: Project) -> dict[str, bytes]:
    return dict(project.rows("SELECT fingerprint, vector FROM embeddings"))


def embedded_fingerprints(project: Project) -> set[str]:
    return {fingerprint for (fingerprint,) in project.rows("SELECT fingerprint FROM embeddings")}


def save_embeddings(project: Project, rows: Iterable[tuple[str, bytes]]) -> None:
    with project.write("embeddings") as db:
        db.executemany("REPLACE INTO embeddings VALUES (?, ?)", rows)


def read_annotations(project: Project, preferred_model: str) -> list[str]:
    """Oldest first, with the preferred model's last of all."""
    query = "SELECT data FROM annotations WHERE data IS NOT NULL ORDER BY model = ?, rowid"
    return [data for (data,) in project.rows(query, preferred_model)]


def answered_requests(project: Project, model: str) -> set[str]:
    query = "SELECT request FROM annotations WHERE model = ? AND data IS NOT NULL"
    return {request for (request,) in project.rows(query, model)}


def failed_requests(project: Project, model: str) -> dict[str, str]:
    return dict(project.rows("SELECT request, error FROM annotations WHERE model = ? AND data IS NULL", model))


def save_annotations(
    project: Project, answers: Iterable[tuple[str, str, str]], failures: Iterable[tuple[str, str, str]]
) -> None:
    """Each is a request, a model, and the annotation or the cause. A failure never replaces an annotation."""
    with project.write("annotations") as db:
        db.executemany("REPLACE INTO annotations VALUES (?, ?, ?, NULL)", answers)
        query = "INSERT INTO annotations VALUES (?, ?, NULL, ?) ON CONFLICT DO UPDATE SET error = excluded.error"
        db.executemany(query, failures)


def delete_annotation(project: Project, request: str) -> None:
    with project.write("annotations") as db:
        db.execute("DELETE FROM annotations WHERE request = ?", (request,))
