"""Sets up and starts an Anki that keeps to its own folder and contacts no server."""

from __future__ import annotations

import os
import uuid
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast

from ..scheduler.errors import InputError

if TYPE_CHECKING:
    from aqt.addons import AddonManager


def environment(scratch: Path) -> dict[str, str]:
    variables = dict(os.environ)
    # Without a key of its own, this Anki would hand over to one that is already running.
    variables["ANKI_SINGLE_INSTANCE_KEY"] = f"memaid-{uuid.uuid4().hex[:12]}"
    variables["TMPDIR"] = str(scratch)
    if "UTF" not in (variables.get("LC_ALL") or variables.get("LANG", "")).upper():
        variables["LC_ALL"] = "C.UTF-8"  # Anki refuses to start otherwise
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # Chromium's sandbox refuses root
        flags = variables.get("QTWEBENGINE_CHROMIUM_FLAGS", "")
        variables["QTWEBENGINE_CHROMIUM_FLAGS"] = f"{flags} --no-sandbox"
    return variables


def create_profile(base: Path, name: str) -> Path:
    """With update checks and automatic sync off. Returns where its collection belongs."""
    import anki.lang
    from aqt.profiles import ProfileManager, VideoDriver

    anki.lang.set_lang("en_US")
    profiles = ProfileManager(ProfileManager.get_created_base_folder(str(base)))
    profiles.setupMeta()
    profiles.meta.update(
        defaultLang="en_US", firstRun=False, check_for_updates=False, check_for_addon_updates=False
    )
    profiles.set_video_driver(VideoDriver.Software)
    profiles.create(name)
    profiles.load(name)
    assert profiles.profile is not None and profiles.db
    profiles.profile.update(autoSync=False, syncMedia=False)
    profiles.save()
    profiles.db.close()
    return Path(profiles.collectionPath())


def addon_manager(base: Path) -> AddonManager:
    """Anki's own installer, which needs nothing of a main window but its folder."""
    from aqt.addons import AddonManager
    from aqt.profiles import ProfileManager

    manager = AddonManager.__new__(AddonManager)
    manager.mw = cast(Any, SimpleNamespace(pm=ProfileManager(base)))
    return manager


def install(base: Path, addon: Path) -> None:
    from aqt.addons import InstallOk

    result = addon_manager(base).install(str(addon))
    if not isinstance(result, InstallOk) or not result.compatible:
        raise InputError(f"Anki did not install {addon.name}: {result}")


def switch_off_update_checks() -> None:
    """Anki 25.07 ignores the profile's switch for add-on updates."""
    from aqt.main import AnkiQt

    for check in ("maybe_check_for_addon_updates", "setup_auto_update"):
        getattr(AnkiQt, check)  # if a release renames one, fail here and do not start
        setattr(AnkiQt, check, lambda *_args, **_kwargs: None)
