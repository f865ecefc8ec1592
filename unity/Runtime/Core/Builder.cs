using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Threading;
using Sinew.Native;

namespace Sinew.Core
{
    /// <summary>The whole import, from a model's meshes to a <see cref="Rig"/>. It may run on any thread.</summary>
    public sealed unsafe partial class Builder
    {
        const int MostLevels = 7;
        readonly RigSettings settings;
        readonly Action<float, string> progress;
        readonly CancellationToken cancel;
        readonly Context context;
        readonly Rig rig = new() { Report = new Report() };
        float done;

        Builder(Context context, RigSettings settings, Action<float, string> progress, CancellationToken cancel) =>
            (this.context, this.settings, this.progress, this.cancel) = (context, settings, progress, cancel);

        /// <summary>The same input gives the same result. It leaves <paramref name="pieces"/> as they are.</summary>
        /// <param name="name">The character's object, whose name no joint may take.</param>
        /// <param name="progress">Gets a share from 0 to 1 and a few words, on the calling thread.</param>
        public static Rig Build(string name, IReadOnlyList<Piece> pieces, RigSettings settings,
            Action<float, string> progress = null, CancellationToken cancel = default, int threads = 0)
        {
            Library.RequireRigging();
            if (pieces.Count == 0) throw new SinewException(SinewStatus.InvalidInput, "The model has no mesh.");
            if (!settings.replaceRig && pieces.Any(piece => piece.WasSkinned))
                throw new SinewException(SinewStatus.AlreadyRigged, "The model has a skeleton. Turn on Replace Rig to discard it.");
            if (settings.maxBones < 0 || settings.influences < 1 || settings.influences > 8)
                throw new SinewException(SinewStatus.InvalidArgument, "Influences must be from 1 to 8, and Max Bones cannot be negative.");
            settings = settings.Copy();
            // The library would say so too, but only after rigging.
            if (settings.levels.Length > MostLevels || settings.levels.Where((own, index) => own.triangles <= 0 || own.influences is < 0 or > 8
                    || index > 0 && own.triangles >= settings.levels[index - 1].triangles).Any())
                throw new SinewException(SinewStatus.InvalidArgument,
                    $"There can be {MostLevels} Levels. Each needs some Triangles, fewer than the one before, and Influences from 0 to 8.");
            var moved = pieces.Select(piece => piece.Moved(piece.ToModel)).ToArray();
            for (int index = 0; index < moved.Length; index++) moved[index].Source = index;
            using var context = new Context(threads);
            return new Builder(context, settings, progress, cancel).Build(name, moved);
        }

        Rig Build(string name, Piece[] pieces)
        {
            var levels = pieces.GroupBy(piece => piece.Lod).OrderBy(group => group.Key).Select(group => new Level(group)).ToArray();
            var finest = levels[0];
            Check(finest, null, 0.05f);
            var found = Fit(finest, name);
            bool makesLevels = settings.levels.Length > 0;
            if (makesLevels && levels.Length > 1) rig.Report.Add(Severity.Note, "The model's own coarser LODs are left out, since Levels are set.");
            if (makesLevels) levels = new[] { finest };
            foreach (var level in levels.Skip(1)) Transfer(finest, level, 0.05f / (levels.Length - 1));
            Check(finest, rig.Joints, 0.05f);
            if (settings.face && !settings.openFace) AdviseOpening(finest, found, 0.05f);
            if (settings.face) MakeFaces(levels, found, 0.2f);
            if (makesLevels) levels = MakeLevels(levels[0], 0.1f);
            else if (settings.splitHead) levels = levels.Select(level => Simplify(level, settings.levels, 0.1f / levels.Length)[0]).ToArray();

            rig.Plan = (SinewPlan)found.plan;
            Stand(found);
            rig.Pieces = levels.SelectMany(level => level.Pieces).OrderBy(piece => makesLevels ? piece.Lod : piece.Source).Select(piece => piece.Moved(rig.FromModel)).ToArray();
            MakeNamesUnique(name);
            if (settings.avatar == AvatarKind.Humanoid || settings.avatar == AvatarKind.Auto && found.humanoid != 0) MapHumanoid();
            // Shapes that fit the first level that Sinew made fit the full mesh too, and take a fraction of the time.
            if (settings.bake) Bake(levels[makesLevels && !settings.replaceFullMesh ? 1 : 0], 0.15f);
            rig.Report.summary = $"{rig.Plan}, {rig.Joints.Length} bones, {rig.Joints.Count(joint => joint.Kind == SinewJointKind.Spring)} " +
                $"of them springs. {(rig.IsHumanoid ? "Humanoid" : "Generic")} Avatar, {(rig.HasFace ? "with" : "without")} face shapes. " +
                $"The model's up is {(SinewAxis)found.up}, and it faces {(SinewAxis)found.forward}.";
            progress?.Invoke(1, "done");
            return rig;
        }

        delegate SinewStatus Starter(Pins pins, SinewJob* job);

        /// <summary>Runs a job to its end, as a share of the progress bar.</summary>
        Job Run(float share, Starter start)
        {
            Job job;
            using (var pins = new Pins()) job = new Job(context, (_, started) => start(pins, started));
            try
            {
                job.Wait((fraction, stage) => progress?.Invoke(done + share * fraction, stage), cancel);
                return job;
            }
            catch
            {
                job.Dispose();
                throw;
            }
            finally
            {
                done += share;
            }
        }

        void Check(Level level, Joint[] joints, float share)
        {
            using var job = Run(share, (pins, started) => Api.sinew_check_start(context.Raw, level.Describe(pins, Matrix4x4.Identity, joints), started));
            rig.Report.AddFindings(job, joints == null ? "mesh" : "rig");
            string errors = string.Join(" ", rig.Report.Texts(Severity.Error));
            if (errors != "") throw new SinewException(SinewStatus.InvalidInput, errors);
        }

        SinewSummary Fit(Level level, string name)
        {
            using var job = Run(0.35f, (pins, started) =>
            {
                SinewRigOptions options;
                Api.sinew_rig_options_default(&options, (nuint)sizeof(SinewRigOptions));
                options.plan = (uint)settings.plan;
                options.up = (uint)settings.up;
                options.forward = (uint)settings.forward;
                options.names = (uint)settings.names;
                options.twist = settings.twistBones ? 1u : 0;
                options.attachments = settings.attachments ? 1u : 0;
                options.max_bones = (uint)settings.maxBones;
                options.influences = (uint)settings.influences;
                options.edits = pins.Text(settings.edits?.Trim());
                byte* reserved = pins.Text(name);
                options.reserved_names = &reserved;
                options.reserved_name_count = 1;
                return Api.sinew_rig_start(context.Raw, level.Describe(pins, Matrix4x4.Identity), &options, started);
            });
            rig.Joints = Joint.Read(job);
            level.TakeWeights(job);
            rig.Report.AddWarnings(job);
            return job.Summary;
        }

        void Transfer(Level from, Level to, float share)
        {
            using var job = Run(share, (pins, started) =>
            {
                SinewSkinOptions options;
                Api.sinew_skin_options_default(&options, (nuint)sizeof(SinewSkinOptions));
                options.influences = (uint)settings.influences;
                var source = from.Describe(pins, Matrix4x4.Identity, rig.Joints);
                return Api.sinew_transfer_start(context.Raw, source, to.Describe(pins, Matrix4x4.Identity), &options, started);
            });
            to.TakeWeights(job);
            rig.Report.AddWarnings(job, $"LOD {to.Pieces[0].Lod}: ");
        }

        /// <summary>An Avatar is measured from its object's origin and axes, so the character is stood on them.</summary>
        void Stand(SinewSummary found)
        {
            static Vector3 Direction(uint axis) => new[] { Vector3.UnitX, Vector3.UnitY, Vector3.UnitZ }[(axis - 1) / 2] * (axis % 2 == 1 ? 1 : -1);
            Vector3 up = Direction(found.up), forward = Direction(found.forward), right = Vector3.Cross(up, forward);
            var turn = new Matrix4x4(right.X, up.X, forward.X, 0, right.Y, up.Y, forward.Y, 0, right.Z, up.Z, forward.Z, 0, 0, 0, 0, 1);
            rig.FromModel = Matrix4x4.CreateTranslation(-rig.Joints[0].Position) * turn;
            rig.ToModel = Matrix4x4.Transpose(turn) * Matrix4x4.CreateTranslation(rig.Joints[0].Position);
            foreach (var joint in rig.Joints) joint.Move(rig.FromModel);
            rig.Landmarks = rig.Landmarks.ToDictionary(mark => mark.Key, mark => Vector3.Transform(mark.Value, rig.FromModel));
        }

        /// <summary>Avatars and clips find objects by name. Joints keep theirs, and meshes give way.</summary>
        void MakeNamesUnique(string name)
        {
            var taken = new HashSet<string>(rig.Joints.Select(joint => joint.Name).Append(name), StringComparer.OrdinalIgnoreCase);
            foreach (var piece in rig.Pieces)
            {
                string stem = piece.Name == "" ? "Mesh" : piece.Name.Replace('/', '_');
                piece.Name = stem;
                for (int number = 1; !taken.Add(piece.Name); number++) piece.Name = $"{stem}_{number}";
                RenameRepeats(piece.Shapes);
            }
        }

        /// <summary>An FBX may give a mesh two shapes of one name, which Unity imports but refuses from a script.</summary>
        static void RenameRepeats(List<Blendshape> shapes)
        {
            var (taken, seen) = (new HashSet<string>(shapes.Select(shape => shape.Name)), new HashSet<string>());
            for (int index = 0; index < shapes.Count; index++)
            {
                var shape = shapes[index];
                if (seen.Add(shape.Name)) continue;
                int number = 1;
                while (!taken.Add($"{shape.Name}_{number}")) number++;
                shapes[index] = new Blendshape($"{shape.Name}_{number}", shape.Frames, shape.Rest);
            }
        }

        void MapHumanoid()
        {
            using var pins = new Pins();
            var posed = pins.Array(new SinewHumanJoint[rig.Joints.Length]);
            var status = Api.sinew_humanoid_pose(context.Raw, Joint.Describe(pins, rig.Joints), (nuint)rig.Joints.Length,
                (uint)SinewAxis.PositiveY, (uint)SinewAxis.PositiveZ, posed, (nuint)sizeof(SinewHumanJoint));
            try
            {
                context.Check(status);
            }
            catch (SinewException error) when (settings.avatar == AvatarKind.Auto)
            {
                rig.Report.Add(Severity.Warning, $"The Avatar is Generic, since {error.Message}");
                return;
            }
            foreach (var joint in rig.Joints)
            {
                string bone = Library.Text(posed->bone);
                // Humanoid clips hang a mapped jaw open, and jawOpen already moves it.
                joint.HumanBone = bone == "" || bone == "Jaw" && rig.HasFace ? null : bone;
                joint.TPosition = *(Vector3*)posed->local_position;
                joint.TRotation = *(Quaternion*)posed->local_rotation;
                posed++;
            }
            rig.IsHumanoid = true;
        }

        void Bake(Level level, float share)
        {
            using var job = Run(share, (pins, started) =>
                Api.sinew_bake_start(context.Raw, level.Describe(pins, rig.FromModel, rig.Joints), null, started));
            rig.Blob = Library.Bytes((bytes, room, length) => Api.sinew_job_get_blob(job.Raw, bytes, room, length));
            rig.Report.AddWarnings(job);
        }
    }
}
