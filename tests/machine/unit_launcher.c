#include "base/shell.h"
#include "machine/launcher.h"
#include "unit.h"

static string_list split(struct arena *arena, const char *line) {
    string_list words = {0};
    assert_true(shell_split(arena, line, &words, ERROR_IGNORED));
    return words;
}

/** "RANKS PROGRAM...", "RANKS: TROUBLE" or "none". */
static const char *describe(struct arena *arena, const char *line,
                            const struct launcher_hints *hints) {
    string_list words = split(arena, line);
    struct launcher_reading reading;
    if (!launcher_read(arena, words, hints, &reading)) {
        return "none";
    }
    string_list rest = {words.items + reading.length, words.count - reading.length};
    return reading.trouble
               ? arena_format(arena, "%u: %s", reading.ranks, reading.trouble)
               : arena_format(arena, "%u %s", reading.ranks, strings_join(arena, rest, " "));
}

UNIT(each_launcher_is_read_by_its_own_options) {
    static const char *const cases[][2] = {
        {"/opt/bin/mpiexec -n 2 halo -n 64", "2 halo -n 64"},
        {"mpirun --oversubscribe --mca btl self,tcp -x A=1 --bind-to none -np 3 a", "3 a"},
        {"mpirun --map-by=core --np=4 -- a", "4 a"},
        {"mpiexec.hydra -genv A 1 -env B=2 -l -ppn 2 -n 6 a", "6 a"},
        {"mpiexec a", "0 a"},
        {"mpiexec -wdir /x -n 2 /bin/a", "2 /bin/a"},
        {"srun -ln4 -K --exclusive --mpi pmix a -n 1", "4 a -n 1"},
        {"srun -K1 -N 2 --ntasks-per-node=3 a", "6 a"},
        {"srun -N2 a", "2 a"},
        {"srun -N2-4 a", "0 a"},
        {"srun -N2 --ntasks-per-core=1 a", "0 a"},
        {"flux run -x -N 2 -n8 -o mpibind=off a : b", "8 a : b"},
        {"jsrun -n 2 -a 3 -g1 --smpiargs=-gpu a", "6 a"},
        {"jsrun -n2 --np 8 a", "8 a"},
        {"jsrun -n ALL_HOSTS -a 2 a", "0 a"},
        {"/usr/bin/env -u A B=1 env mpiexec -n 2 a", "2 a"},
        {"cmake -E env --unset=A B=1 --modify C=set:1 -- srun -n 2 a", "2 a"},

        {"mpiexec -n 2 --new 1 a", "2: tare does not know the launcher's option --new"},
        {"mpiexec -n 2 --new a : -n 1 b", "0: tare does not know the launcher's option --new"},
        {"srun -N2 -Y a", "0: tare does not know the launcher's option -Y"},
        {"mpiexec -n 1 a x : -n 2 b", "3: the launcher starts several programs"},
        {"srun -n 2 --multi-prog list", "2: the launcher has the option --multi-prog"},
        {"mpiexec -wdir x -n 2 ./a", "2: with -wdir, only the launcher can find ./a"},
        {"env PATH=x mpiexec -n 2 a", "2: with PATH, only the launcher can find a"},
        {"mpiexec -n", "0: the launcher is given no program"},

        {"mpiexec --version", "none"},
        {"mpirun.sh -n 2 a", "none"},
        {"flux jobs", "none"},
        {"echo mpiexec -n 2 a", "none"},
        {"cmake -E echo mpiexec", "none"},
        {"env", "none"},
        {"", "none"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(describe(arena, cases[i][0], NULL), cases[i][1]);
    }
}

UNIT(a_trees_own_launcher_is_read_by_its_cache) {
    struct launcher_hints hints = {split(arena, "/x/aprun"), split(arena, "-p"),
                                   split(arena, "-cc none")};
    assert_string_equal(describe(arena, "env /x/aprun -p 4 -cc none a -p 1", &hints), "4 a -p 1");
    assert_string_equal(describe(arena, "/x/aprun -p 4 -d 2 a", &hints),
                        "4: tare does not know the launcher's option -d");
    assert_string_equal(describe(arena, "/y/aprun -p 4 a", &hints), "none");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_launcher_is_read_by_its_own_options),
        cmocka_unit_test(a_trees_own_launcher_is_read_by_its_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
