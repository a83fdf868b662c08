// Each case is one reduction. Every rank prints GoogleTest's lines.
#include "suite.hh"

#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <mpi.h>

struct Reduce : testing::TestWithParam<int> {};

TEST_P(Reduce, Sum) {
    int ranks = 0;
    int own = GetParam();
    int sum = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_EQ(sum, ranks * own);
}

INSTANTIATE_TEST_SUITE_P(Ranks, Reduce, testing::Range(0, CASES));

int main(int count, char **words) {
    testing::InitGoogleTest(&count, words);
    bool lists = testing::GTEST_FLAG(list_tests);
    // A list that both ranks printed would register each case twice.
    const char *rank =
        getenv("OMPI_COMM_WORLD_RANK") ? getenv("OMPI_COMM_WORLD_RANK") : getenv("PMI_RANK");
    if (lists) {
        return rank && atoi(rank) ? 0 : RUN_ALL_TESTS();
    }
    MPI_Init(&count, &words);
    int status = RUN_ALL_TESTS();
    MPI_Finalize();
    return status;
}
