/* The rows, as of CMake 4.4. After a change: tare ctest-settings > docs/ctest-settings.md */
#include "suites/ctest/support.h"

#define HONOURED(names_, remark_)                                                                  \
    { .support = CTEST_HONOURED, .names = (names_), .remark = (remark_) }
#define HARMLESS(names_, remark_)                                                                  \
    { .support = CTEST_HARMLESS, .names = (names_), .remark = (remark_) }
#define UNSUPPORTED(names, remark, work, usual)                                                    \
    { CTEST_UNSUPPORTED, names, remark, work, usual }

#define OFF "@(0|off|no|n|false)"
#define ON "@(1|on|yes|y|true)"

static const struct ctest_row commands[] = {
    HONOURED("add_test discover_tests set_tests_properties subdirs add_subdirectory", ""),
    HONOURED("set_directory_properties", "as in ctest, only `LABELS` has an effect"),
    HONOURED("if elseif else endif include set list",
             "tare reads the forms that CMake generates, and has ctest evaluate any other"),
    HONOURED("block break build_name cmake_diagnostic cmake_host_system_information cmake_language "
             "cmake_minimum_required cmake_parse_arguments cmake_path cmake_pkg_config "
             "cmake_policy configure_file continue endblock endforeach endfunction endmacro "
             "endwhile exec_program execute_process file find_file find_library find_package "
             "find_path find_program foreach function get_cmake_property get_directory_property "
             "get_filename_component get_property include_guard load_cache macro make_directory "
             "mark_as_advanced math message option remove return separate_arguments set_property "
             "site_name string unset use_mangled_mesa variable_watch while write_file",
             "tare has ctest evaluate the files"),
    {0},
};

static const struct ctest_row properties[] = {
    HONOURED("DISABLED FAIL_REGULAR_EXPRESSION PASS_REGULAR_EXPRESSION SKIP_REGULAR_EXPRESSION "
             "SKIP_RETURN_CODE WILL_FAIL",
             "see [verdicts](ctest.md#verdicts)"),
    HONOURED("TIMEOUT TIMEOUT_AFTER_MATCH TIMEOUT_SIGNAL_GRACE_PERIOD TIMEOUT_SIGNAL_NAME", ""),
    HONOURED("ENVIRONMENT ENVIRONMENT_MODIFICATION REQUIRED_FILES WORKING_DIRECTORY", ""),
    HONOURED("COST DEPENDS FIXTURES_CLEANUP FIXTURES_REQUIRED FIXTURES_SETUP", ""),
    HONOURED("GENERATED_RESOURCE_SPEC_FILE PROCESSORS RESOURCE_GROUPS RESOURCE_LOCK RUN_SERIAL",
             "see [resource groups](gpus-and-mpi.md#resource-groups)"),
    HONOURED("ATTACHED_FILES ATTACHED_FILES_ON_FAIL LABELS MEASUREMENT", ""),
    HARMLESS("DEF_SOURCE_LINE", "it is for editors"),
    HONOURED("PROCESSOR_AFFINITY", "by whole cores; see [binding](gpus-and-mpi.md#binding)"),
    {0},
};

static const struct ctest_row custom_variables[] = {
    HONOURED("CTEST_CUSTOM_TESTS_IGNORE CTEST_CUSTOM_PRE_TEST CTEST_CUSTOM_POST_TEST", ""),
    HONOURED("CTEST_CUSTOM_MEMCHECK_IGNORE CTEST_CUSTOM_PRE_MEMCHECK CTEST_CUSTOM_POST_MEMCHECK",
             "see [checkers](checkers.md#a-ctest-trees-settings)"),
    HONOURED("CTEST_CUSTOM_MAXIMUM_PASSED_TEST_OUTPUT_SIZE "
             "CTEST_CUSTOM_MAXIMUM_FAILED_TEST_OUTPUT_SIZE CTEST_CUSTOM_TEST_OUTPUT_TRUNCATION",
             "for what is [sent to CDash](cdash.md)"),
    HONOURED("CTEST_CUSTOM_COVERAGE_EXCLUDE", ""),
    HONOURED("CTEST_CUSTOM_ERROR_MATCH CTEST_CUSTOM_ERROR_EXCEPTION CTEST_CUSTOM_WARNING_MATCH "
             "CTEST_CUSTOM_WARNING_EXCEPTION CTEST_CUSTOM_MAXIMUM_NUMBER_OF_ERRORS "
             "CTEST_CUSTOM_MAXIMUM_NUMBER_OF_WARNINGS",
             "by the build of `tare ci`"),
    UNSUPPORTED("CTEST_CUSTOM_ERROR_PRE_CONTEXT CTEST_CUSTOM_ERROR_POST_CONTEXT",
                "tare keeps ten lines on either side", CTEST_BUILDING, "10"),
    UNSUPPORTED("CTEST_EXTRA_COVERAGE_GLOB", "coverage has only the files that were compiled",
                CTEST_COVERAGE, NULL),
    {0},
};

static const struct ctest_row keys[] = {
    HONOURED("TimeOut", "the limit for tests that set none"),
    HONOURED("ResourceSpecFile", ""),
    HONOURED("MemoryCheckType MemoryCheckCommand MemoryCheckCommandOptions "
             "MemoryCheckSanitizerOptions MemoryCheckSuppressionFile ValgrindCommand "
             "ValgrindCommandOptions CudaSanitizerCommand CudaSanitizerCommandOptions",
             "see [checkers](checkers.md#a-ctest-trees-settings)"),
    HONOURED("LabelsForSubprojects", ""),
    HONOURED("SubmitURL NightlyStartTime", "where `CTestConfig.cmake` leaves them open"),
    HONOURED("Site BuildName ChangeId", "unless a flag or a project file names them"),
    HARMLESS("SourceDirectory BuildDirectory", "a tree is where tare finds it"),
    HONOURED("CostDataFile", "by `tare ctest`; the other commands keep durations in the store"),
    HARMLESS("Compiler CompilerVersion CoverageCommand CoverageTool CMakeGenerator "
             "CMakeGeneratorPlatform CMakeGeneratorToolset DefaultCTestConfigurationType",
             "`tare ci` knows them from configuring"),
    HARMLESS("UseLaunchers", "tare reads the build's output itself"),
    HARMLESS("UpdateCommand UpdateType UpdateVersionOnly GITCommand BZRCommand CVSCommand "
             "HGCommand P4Command SVNCommand",
             "tare uses the git in `PATH`, and pulls only with `--update`"),
    HARMLESS("CompressSubmission CDashVersion QueryCDashVersion IsCDash ScpCommand TriggerSite "
             "SlurmBatchCommand SlurmRunCommand CTestTestCoverageDataExecutable "
             "CTestTestCoverageMergeExecutable",
             "they change no result"),
    HONOURED("TestLoad", "no test starts that would take the machine's load above it"),
    UNSUPPORTED("TimeLimit", "a run as a whole has no time limit", CTEST_TESTING, "0"),
    UNSUPPORTED("CTestTestCoverageTool", "tare collects no coverage test by test", CTEST_TESTING,
                NULL),
    UNSUPPORTED("BoundsCheckerCommand DrMemoryCommand DrMemoryCommandOptions PurifyCommand",
                "tare runs valgrind, compute-sanitizer and the sanitizers", CTEST_MEMCHECK, NULL),
    UNSUPPORTED("CheckoutCommand UpdateOptions UpdateVersionOverride GITUpdateCustom "
                "GITUpdateOptions BZRUpdateOptions CVSUpdateOptions HGUpdateOptions P4Client "
                "P4Options P4UpdateCustom P4UpdateOptions SVNOptions SVNUpdateOptions",
                "`--update` has a git command of its own", CTEST_PULLING, NULL),
    UNSUPPORTED("GITInitSubmodules", "`--update` updates only the submodules that are there",
                CTEST_PULLING, OFF),
    UNSUPPORTED("ConfigureCommand MakeCommand BuildFlags BuildTarget",
                "`tare ci` calls cmake in its own way", CTEST_BUILDING,
                "@(\"*cmake*\" \"*\"|*cmake* --build . --config *)"),
    UNSUPPORTED("CoverageExtraFlags ExtraCoverageGlob", "tare calls gcov in its own way",
                CTEST_COVERAGE, "-l"),
    UNSUPPORTED("DropLocation DropMethod DropSite DropSitePassword DropSiteUser",
                "give the address in `CTestConfig.cmake`, or on the command line", CTEST_SUBMITTING,
                NULL),
    UNSUPPORTED("NotesFiles ExtraSubmitFiles SubmitParts", "tare sends what the run holds",
                CTEST_SUBMITTING, NULL),
    UNSUPPORTED("CTestSubmitRetryCount", "`tare submit` has a flag for it", CTEST_SUBMITTING, "3"),
    UNSUPPORTED("CTestSubmitRetryDelay", "`tare submit` has a flag for it", CTEST_SUBMITTING, "5"),
    UNSUPPORTED("SubmitInactivityTimeout", "`tare submit` has a flag for it", CTEST_SUBMITTING,
                NULL),
    UNSUPPORTED("TLSVerify TLSVersion CurlOptions",
                "tare always verifies the server, with libcurl's own settings", CTEST_SUBMITTING,
                ON),
    {0},
};

static const struct ctest_row environment[] = {
    HONOURED("CTEST_PARALLEL_LEVEL", "empty means every CPU, and 0 no limit"),
    HONOURED("CTEST_SITE", "the site's name for CDash"),
    HONOURED("CTEST_INTERACTIVE_DEBUG_MODE", "tare sets it for the tests, as ctest does"),
    HARMLESS("CTEST_OUTPUT_ON_FAILURE CTEST_PROGRESS_OUTPUT",
             "tare shows failures and progress anyway"),
    HARMLESS("CTEST_USE_LAUNCHERS_DEFAULT CTEST_LAUNCH_LOGS",
             "tare reads the build's output itself"),
    UNSUPPORTED("CTEST_NO_TESTS_ACTION",
                "`error` is honoured, but only `tare ctest` exits with 0 when there are no tests",
                0, "error"),
    UNSUPPORTED("CTEST_USE_INSTRUMENTATION CTEST_USE_VERBOSE_INSTRUMENTATION",
                "tare writes no data for CMake's instrumentation", 0, OFF),
    {0},
};

static const struct ctest_row preset_fields[] = {
    HONOURED("version include cmakeMinimumRequired.major cmakeMinimumRequired.minor "
             "cmakeMinimumRequired.patch *.name *.hidden *.inherits *.condition",
             ""),
    HARMLESS("$schema $comment vendor *.$comment *.vendor *.displayName *.description "
             "configurePresets.cmakeExecutable",
             "they are for people and for editors"),
    HONOURED("configurePresets.binaryDir configurePresets.cacheVariables "
             "configurePresets.environment configurePresets.generator "
             "configurePresets.architecture configurePresets.toolset "
             "configurePresets.toolchainFile configurePresets.installDir "
             "configurePresets.graphviz configurePresets.warnings configurePresets.errors "
             "configurePresets.debug configurePresets.trace",
             "cmake reads them"),
    HONOURED("buildPresets.configurePreset buildPresets.environment "
             "buildPresets.inheritConfigureEnvironment buildPresets.jobs buildPresets.targets "
             "buildPresets.configuration buildPresets.cleanFirst buildPresets.verbose "
             "buildPresets.nativeToolOptions",
             ""),
    HARMLESS("buildPresets.resolvePackageReferences", "it is for Visual Studio"),
    HONOURED("testPresets.configurePreset testPresets.environment "
             "testPresets.inheritConfigureEnvironment testPresets.filter.include.name "
             "testPresets.filter.include.label testPresets.filter.exclude.name "
             "testPresets.filter.include.index testPresets.filter.include.useUnion "
             "testPresets.filter.exclude.fixtures "
             "testPresets.filter.exclude.label testPresets.execution.stopOnFailure "
             "testPresets.execution.jobs testPresets.execution.resourceSpecFile "
             "testPresets.execution.testLoad testPresets.execution.repeat "
             "testPresets.execution.scheduleRandom testPresets.execution.timeout "
             "testPresets.output.verbosity testPresets.output.quiet "
             "testPresets.output.outputJUnitFile testPresets.output.maxPassedTestOutputSize "
             "testPresets.output.maxFailedTestOutputSize "
             "testPresets.output.testOutputTruncation",
             ""),
    HONOURED("testPresets.configuration",
             "`tare ci` tests what it has built, and names this if it differs"),
    HONOURED("testPresets.execution.noTestsAction",
             "`tare ci` names `ignore`, and is not green without tests"),
    HARMLESS("testPresets.output.shortProgress testPresets.output.debug "
             "testPresets.output.outputOnFailure testPresets.output.labelSummary "
             "testPresets.output.subprojectSummary testPresets.output.maxTestNameWidth "
             "testPresets.execution.interactiveDebugging",
             "to `tare ci`, which has its own report and gives no test a terminal"),
    UNSUPPORTED("testPresets.overwriteConfigurationFile testPresets.output.outputLogFile "
                "testPresets.execution.enableFailover "
                "testPresets.execution.showOnly testPresets.execution.testPassthroughArguments",
                "`tare ctest --preset` honours it, and `tare ci` does not", 0, NULL),
    HARMLESS("packagePresets workflowPresets", "`tare ci` makes no package, and runs no workflow"),
    {0},
};

const struct ctest_section CTEST_SUPPORT[CTEST_KINDS] = {
    [CTEST_COMMAND] = {"Commands in a test file", commands},
    [CTEST_PROPERTY] = {"Test properties", properties},
    [CTEST_CUSTOM] = {"Variables of CTestCustom.cmake", custom_variables},
    [CTEST_KEY] = {"Keys of DartConfiguration.tcl", keys},
    [CTEST_ENVIRONMENT] = {"Environment variables", environment},
    [CTEST_PRESET] = {"Fields of presets", preset_fields},
};
