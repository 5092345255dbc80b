"""Every sample, built against the unpacked SDK and run."""

from sdk import AARCH64_GCC, CORTEX_M4, SAMPLES, Project, SdkTest


class Samples(SdkTest):
    def test_native_each_alone(self):
        for name in sorted(path.name for path in SAMPLES.iterdir() if "firmware" not in path.name):
            with self.subTest(name):
                project = Project(self.sample(name))
                project.configure()
                project.build()
                project.test()
                self.assertFalse((project.build_dir / "ingot-runtime").exists(), "not prebuilt")

    def test_aarch64_gcc(self):
        project = self.all_samples(bare_metal=False)
        log = project.configure("--toolchain", AARCH64_GCC)
        self.assertEqual(log.count("Ingot compiles with --target=aarch64-linux-gnu"), 1)
        project.build()
        project.test()

    def test_cortex_m4(self):
        project = self.all_samples(bare_metal=True)
        project.configure("--toolchain", CORTEX_M4, "-DCMAKE_BUILD_TYPE=MinSizeRel")
        project.build()
        project.test()
