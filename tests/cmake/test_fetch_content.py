"""Every sample, with Ingot fetched from a git URL and no SDK installed."""

import shutil

from sdk import AARCH64_GCC, CHECKOUT, CORTEX_M4, SdkTest, run

FETCH = """include(FetchContent)
FetchContent_Declare(Ingot GIT_REPOSITORY "file://{}" GIT_TAG main OVERRIDE_FIND_PACKAGE)
FetchContent_MakeAvailable(Ingot)"""


class FetchContent(SdkTest):
    def repository(self):
        """Of the working tree, so that uncommitted changes are tested too."""
        folder = self.folder()
        shutil.copy(CHECKOUT / "CMakeLists.txt", folder)
        shutil.copy(CHECKOUT / "LICENSE", folder)
        for part in ("bin", "cmake", "docs", "runtime", "samples", "sdk", "toolchain"):
            shutil.copytree(CHECKOUT / part, folder / part)
        git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        run(*git, "init", "-b", "main")
        run(*git, "add", ".")
        run(*git, "commit", "-m", "Ingot")
        return folder

    def test_three_targets(self):
        fetch = FETCH.format(self.repository())

        def build_and_run(*options, bare_metal=False):
            project = self.all_samples(bare_metal, find=fetch)
            project.configure(*options, prefix="")
            project.build()
            project.test()
            self.assertIn("no work to do", project.build())
            return project

        # The hardest case builds the driver, unoptimised to save time; the others borrow it.
        quickly = "-DINGOT_HOST_ARGUMENTS=-DCMAKE_C_FLAGS_RELEASE=-O0"
        small = "-DCMAKE_BUILD_TYPE=MinSizeRel"
        first = build_and_run("--toolchain", CORTEX_M4, small, quickly, bare_metal=True)
        driver = f"-DINGOT_EXECUTABLE={first.build_dir}/_deps/ingot-build/ingot_driver/bin/ingot"
        build_and_run("--toolchain", AARCH64_GCC, driver)
        build_and_run(driver)
