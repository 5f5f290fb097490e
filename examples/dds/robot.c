/* One robot of a team with no central computer. It keeps its own filters, shares its readings and
 * its goal over Cyclone DDS, and steers only itself. */
#include "site.h"

#include <dds/dds.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <team.h>
#include <unistd.h>

enum { DOMAIN = 77, PERIOD_MS = 4, PERIODS_PER_REPORT = 50 };

/* Loopback only: for a network, name its interface and peers here and drop
 * listen_only_on_loopback(). The tag keeps teams apart. With the default watermarks, one silent
 * teammate would block everybody's writes. */
#define NETWORK \
    "<General>" \
    "  <Interfaces><NetworkInterface address='127.0.0.1'/></Interfaces>" \
    "  <AllowMulticast>false</AllowMulticast>" \
    "</General><Discovery>" \
    "  <Peers><Peer address='127.0.0.1'/></Peers>" \
    "  <ParticipantIndex>auto</ParticipantIndex>" \
    "  <MaxAutoParticipantIndex>30</MaxAutoParticipantIndex>" \
    "  <SPDPInterval>500ms</SPDPInterval><LeaseDuration>2s</LeaseDuration>" \
    "  <Tag>team%u</Tag>" \
    "</Discovery><Internal><Watermarks>" \
    "  <WhcHigh>100MB</WhcHigh><WhcHighInit>100MB</WhcHighInit><WhcAdaptive>false</WhcAdaptive>" \
    "</Watermarks></Internal>"

struct channel {
    dds_entity_t reader, writer;
};

struct robot {
    struct site site;
    struct channel readings, goals;
    migrad_robot self;
    migrad_pose start;
    uint32_t epoch, steps;
    uint32_t heard_from[TEAM_SIZE];
};

static dds_return_t check_dds(dds_return_t result)
{
    if (result < 0) {
        fprintf(stderr, "DDS: %s\n", dds_strretcode(result));
        exit(1);
    }
    return result;
}

/* Reliable, and with the writer's history replayed to whoever joins late. */
static struct channel open_channel(dds_entity_t participant, const dds_topic_descriptor_t *type,
                                   const char *name, dds_history_kind_t history)
{
    dds_qos_t *qos = dds_create_qos();
    dds_qset_reliability(qos, DDS_RELIABILITY_RELIABLE, DDS_SECS(10));
    dds_qset_durability(qos, DDS_DURABILITY_TRANSIENT_LOCAL);
    dds_qset_history(qos, history, 1);
    dds_qset_durability_service(qos, 0, history, 1, DDS_LENGTH_UNLIMITED, DDS_LENGTH_UNLIMITED,
                                DDS_LENGTH_UNLIMITED);
    dds_qset_ignorelocal(qos, DDS_IGNORELOCAL_PARTICIPANT);
    const dds_entity_t topic = check_dds(dds_create_topic(participant, type, name, qos, NULL));
    const struct channel channel = {check_dds(dds_create_reader(participant, topic, qos, NULL)),
                                    check_dds(dds_create_writer(participant, topic, qos, NULL))};
    dds_delete_qos(qos);
    return channel;
}

/* Cyclone sends only on the interface that it is given, but listens on all of them. */
static void listen_only_on_loopback(void)
{
    for (int file = STDERR_FILENO + 1; file < FD_SETSIZE; file++) {
        int protocol;
        socklen_t length = sizeof protocol;
        if (!getsockopt(file, SOL_SOCKET, SO_PROTOCOL, &protocol, &length) &&
            protocol == IPPROTO_UDP &&
            setsockopt(file, SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof "lo"))
            perror("DDS still listens beyond the loopback interface");
    }
}

static void join_team(struct robot *robot, uint32_t team)
{
    char network[sizeof NETWORK + 16];
    snprintf(network, sizeof network, NETWORK, team);
    check_dds(dds_create_domain(DOMAIN, network));
    listen_only_on_loopback();
    const dds_entity_t participant = check_dds(dds_create_participant(DOMAIN, NULL, NULL));
    robot->readings =
        open_channel(participant, &team_Reading_desc, "readings", DDS_HISTORY_KEEP_ALL);
    robot->goals = open_channel(participant, &team_Goal_desc, "goals", DDS_HISTORY_KEEP_LAST);
}

/* The library drops repeats. Whatever is new is passed on, whoever took it, because a writer's
 * history dies with its process: this way a reading lasts as long as any robot that heard it. */
static void take_in(struct robot *robot, const team_Reading *message)
{
    migrad_reading reading = {.robot = message->robot,
                              .epoch = message->epoch,
                              .sequence = message->number,
                              .detected = message->detected ? MIGRAD_YES : MIGRAD_NO,
                              .failed = message->failed ? MIGRAD_YES : MIGRAD_NO};
    memcpy(reading.pose.position, message->position, sizeof message->position);
    // an unnumbered reading would be new each time, and go round for ever
    if (reading.robot >= TEAM_SIZE || !reading.sequence)
        return;
    const uint64_t known = site_readings(&robot->site);
    if (migrad_mission_observe(robot->site.mission, &reading, 1, &error) != MIGRAD_OK)
        fprintf(stderr, "dropped a reading: %s\n", error.message);
    if (site_readings(&robot->site) > known) {
        robot->heard_from[reading.robot]++;
        check_dds(dds_write(robot->readings.writer, message));
    }
}

static void listen_to_team(struct robot *robot)
{
    team_Reading message;
    dds_sample_info_t info;
    while (check_dds(dds_take(robot->readings.reader, (void *[]){&message}, &info, 1, 1)))
        if (info.valid_data)
            take_in(robot, &message);
}

static void sense(struct robot *robot)
{
    migrad_reading reading = {.pose = robot->self.pose};
    site_sense(&robot->site, &reading);
    team_Reading message = {.robot = robot->self.id,
                            .epoch = robot->epoch,
                            .number = ++robot->steps,
                            .detected = reading.detected == MIGRAD_YES,
                            .failed = reading.failed == MIGRAD_YES};
    memcpy(message.position, reading.pose.position, sizeof message.position);
    take_in(robot, &message);
    if (message.failed)
        robot->self.pose = robot->start; // a replacement sets out
}

/* Lists the teammates that are under way. DDS marks the goal of a silent one as not alive. */
static size_t list_teammates(const struct robot *robot, migrad_robot *teammates)
{
    void *messages[TEAM_SIZE] = {NULL};
    dds_sample_info_t infos[TEAM_SIZE];
    const dds_return_t received = check_dds(dds_read_mask(
        robot->goals.reader, messages, infos, TEAM_SIZE, TEAM_SIZE, DDS_ALIVE_INSTANCE_STATE));
    size_t count = 0;
    for (dds_return_t i = 0; i < received; i++) {
        const team_Goal *message = messages[i];
        if (!infos[i].valid_data || message->robot == robot->self.id)
            continue;
        migrad_robot *teammate = &teammates[count++];
        *teammate = (migrad_robot){.id = message->robot, .state = MIGRAD_ROBOT_TEAMMATE};
        memcpy(teammate->pose.position, message->position, sizeof message->position);
        memcpy(teammate->goal, message->target, sizeof message->target);
    }
    if (received)
        check_dds(dds_return_loan(robot->goals.reader, messages, received));
    return count;
}

static void steer(struct robot *robot, bool is_last_step)
{
    migrad_robot team[TEAM_SIZE + 1];
    migrad_plan plans[TEAM_SIZE + 1];
    const size_t own = list_teammates(robot, team);
    team[own] = robot->self;
    check(migrad_mission_plan(robot->site.mission, team, own + 1, plans, NULL, &error));
    robot->self.pose = plans[own].next; // drive there

    team_Goal message = {.robot = robot->self.id};
    memcpy(message.position, robot->self.pose.position, sizeof message.position);
    memcpy(message.target, plans[own].goal, sizeof message.target);
    // a robot that stops withdraws its goal, so that others may go there
    check_dds((is_last_step ? dds_writedispose : dds_write)(robot->goals.writer, &message));
}

static void report(const struct robot *robot)
{
    printf("robot %u: step %u, heard", robot->self.id, robot->steps);
    for (size_t i = 0; i < TEAM_SIZE; i++)
        printf(" %u", robot->heard_from[i]);
    printf(", ");
    site_print_score(&robot->site);
}

/* Takes `steps` steps, then serves its teammates until there is no news for `linger`. */
static void run(struct robot *robot, uint32_t steps, dds_duration_t linger)
{
    uint64_t reported = 0;
    dds_time_t last_news = dds_time();
    while (robot->steps < steps || dds_time() - last_news < linger) {
        for (int period = 0; period < PERIODS_PER_REPORT; period++) {
            listen_to_team(robot);
            if (robot->steps < steps) {
                sense(robot);
                steer(robot, robot->steps == steps);
            }
            dds_sleepfor(DDS_MSECS(PERIOD_MS));
        }
        if (site_readings(&robot->site) > reported) {
            reported = site_readings(&robot->site);
            last_news = dds_time();
            report(robot);
        }
    }
}

static uint32_t argument(const char *text, const char *name, uint32_t max)
{
    char *end;
    const long long value = strtoll(text, &end, 10);
    if (end == text || *end || value < 0 || value > max) {
        fprintf(stderr, "%s is '%s', not a whole number from 0 to %u\n", name, text, max);
        exit(2);
    }
    return (uint32_t)value;
}

int main(int argc, char **argv)
{
    if (argc != 6) {
        fprintf(stderr, "usage: %s TEAM ROBOT SEED STEPS LINGER_SECONDS\n", argv[0]);
        return 2;
    }
    const uint32_t team = argument(argv[1], "TEAM", UINT32_MAX);
    const uint32_t id = argument(argv[2], "ROBOT", TEAM_SIZE - 1);
    const uint32_t seed = argument(argv[3], "SEED", UINT32_MAX);
    const uint32_t steps = argument(argv[4], "STEPS", UINT32_MAX);
    const uint32_t linger = argument(argv[5], "LINGER_SECONDS", UINT32_MAX);

    struct robot robot = {.site = site_create(seed)};
    robot.self = robot.site.truth.robots[id];
    robot.start = robot.self.pose;
    // a random epoch needs no disk or clock to differ from the one before a restart
    if (getentropy(&robot.epoch, sizeof robot.epoch)) {
        perror("getentropy");
        return 1;
    }
    srand48(robot.epoch);
    join_team(&robot, team);
    run(&robot, steps, DDS_SECS(linger));
    check_dds(dds_delete(DDS_CYCLONEDDS_HANDLE));
    site_destroy(&robot.site);
    return 0;
}
