<!-- Drives through several poses on astar_planner's paths.
     Replans every second. A failed plan halts FollowPath, which is what stops the robot.
     Every failure gets a recovery, since a blocked start or goal is often a passing obstacle. -->
<root BTCPP_format="4" main_tree_to_execute="Navigate">
  <BehaviorTree ID="Navigate">
    <RecoveryNode name="KeepTrying" number_of_retries="8">
      <PipelineSequence name="PlanAndDrive">
        <RateController hz="1.0">
          <ReactiveSequence name="PlanWhatIsLeft">
            <RemovePassedGoals input_goals="{goals}" output_goals="{goals}" radius="0.6"/>
            <ComputePathThroughPoses server_name="astar_planner/compute_path_through_poses"
                                     goals="{goals}" path="{path}" planner_id="astar_planner"
                                     error_code_id="{compute_path_error_code}"/>
          </ReactiveSequence>
        </RateController>
        <FollowPath path="{path}" controller_id="FollowPath"
                    error_code_id="{follow_path_error_code}"/>
      </PipelineSequence>
      <ReactiveFallback name="RecoverUnlessTheGoalChanges">
        <GoalUpdated/>
        <RoundRobin name="GentlestFirst">
          <Wait name="LetItPass" wait_duration="2.0"/>
          <Sequence name="ForgetOldObstacles">
            <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
            <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
            <Wait name="LetTheCostmapBePublished" wait_duration="2.0"/>
          </Sequence>
          <BackUp backup_dist="0.2" backup_speed="0.1"/>
          <Spin name="LookAround" spin_dist="3.14"/>
        </RoundRobin>
      </ReactiveFallback>
    </RecoveryNode>
  </BehaviorTree>
</root>
