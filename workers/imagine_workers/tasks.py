"""What each kind of job does, in the model process."""

from collections.abc import Iterable

from imagine_models import Progress, pipeline
from imagine_models.errors import InputError
from imagine_models.io.upload import Upload
from imagine_models.options import Options
from imagine_models.result import AssemblyResult
from imagine_models.runtime import Models
from imagine_models.warming import warm_up
from imagine_workers.child import Output
from imagine_workers.fragment_tasks import FragmentTasks
from imagine_workers.messages import Order
from imagine_workers.records import RESULT, Job
from imagine_workers.requests import ExportRequest
from imagine_workers.settings import Settings
from imagine_workers.storage import Storage
from imagine_workers.uploads import unpack


class ModelTasks:
    def __init__(self, settings: Settings, storage: Storage) -> None:
        self._storage = storage
        self._models = Models.load(settings.model_dir, settings.device, settings.threads)
        self.device: str = self._models.device
        warm_up(self._models)
        self._fragments = FragmentTasks(storage, settings.threads)

    def run(self, order: Order, report: Progress) -> Output:
        task = {
            "assembly": self._assemble,
            "preview": self._preview,
            "export": self._export,
            "collection": self._fragments.index,
            "match": self._fragments.match,
            "reassembly": self._fragments.reassemble,
            "arrangement": self._fragments.arrange,
        }[order.job.kind]
        return task(order, report)

    def cached(self) -> list[str]:
        return self._fragments.cached()

    def forget(self, collections: Iterable[str]) -> None:
        self._fragments.forget(collections)

    def _inputs(self, job: Job) -> tuple[dict[str, list[Upload]], Options]:
        return unpack(self._storage.get(job.uploads)), Options.model_validate(job.request)

    def _assemble(self, order: Order, report: Progress) -> Output:
        files, options = self._inputs(order.job)
        mask, reference = (next(iter(files[field]), None) for field in ("mask", "reference"))
        assembly = pipeline.assemble(files["parts"], files["image"][0], self._models, options, mask, reference, report)
        del files  # heavy uploads make room for their GLB
        report("exporting", 1)
        # The other exports cost more or are seldom wanted; each is a job of its own when someone asks for it.
        downloads = {"model.glb": assembly.export("model.glb"), "parts.csv": assembly.export("parts.csv")}
        return Output(assembly.result.model_dump_json(), downloads)

    def _preview(self, order: Order, report: Progress) -> Output:
        files, options = self._inputs(order.job)
        return Output("{}", {"model.glb": pipeline.preview(files["parts"], options)})

    def _export(self, order: Order, report: Progress) -> Output:
        if order.parent is None:
            raise InputError("job_not_found", "The assembly was deleted meanwhile.")
        request = ExportRequest.model_validate(order.job.request)
        files, options = self._inputs(order.parent)
        result = AssemblyResult.model_validate_json(self._storage.get(f"{order.parent.outputs}/{RESULT}"))
        assembly = pipeline.restore(files["parts"], files["image"][0], options, result)
        return Output("{}", {request.file: assembly.export(request.file, request.alternative)})
